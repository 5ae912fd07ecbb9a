# The package loads this module from beside the library, and works without it.
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_Development.Module_FOUND OR NOT Python_INTERPRETER_ID STREQUAL "Python")
  message(WARNING "Python's launches will be slower without its headers: install python3-dev")
  return()
endif()
# A build without the GIL has no stable ABI.
if(Python_SOABI MATCHES "^cpython-[0-9]+t")
  return()
endif()

add_library(gpuarray_fast_call MODULE array_calls.cpp fast_call.cpp)
target_include_directories(gpuarray_fast_call PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(gpuarray_fast_call SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(gpuarray_fast_call PRIVATE Py_LIMITED_API=0x030A0000)
target_compile_options(gpuarray_fast_call PRIVATE -fno-plt)
set_target_properties(gpuarray_fast_call PROPERTIES PREFIX "" OUTPUT_NAME _fast_call
                      SUFFIX .abi3.so CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gpuarray/python")
add_dependencies(gpuarray gpuarray_fast_call)
if(SKBUILD)
  install(TARGETS gpuarray_fast_call LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpuarray/python")
endif()
