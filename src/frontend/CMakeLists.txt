# Only the declarations of LLVM's C API are needed here. Its library is found at run time.
file(GLOB llvm_folders /usr/lib/llvm-1[5-9]/include /usr/lib/llvm-2[0-9]/include)
find_path(GPUARRAY_LLVM_INCLUDE_DIR llvm-c/Transforms/PassBuilder.h HINTS ${llvm_folders}
          ENV CONDA_PREFIX PATH_SUFFIXES include)
if(NOT GPUARRAY_LLVM_INCLUDE_DIR)
  message(WARNING "The front end is left out, and with it cpu0 and CUDA C++ on OpenCL: install "
                  "llvm-dev (15 or later), or set GPUARRAY_LLVM_INCLUDE_DIR.")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(gpuarray_frontend MODULE ${sources})
gpuarray_join_folders(gpuarray_frontend ${sources})
target_link_libraries(gpuarray_frontend PRIVATE gpuarray_internal)
target_include_directories(gpuarray_frontend SYSTEM PRIVATE "${GPUARRAY_LLVM_INCLUDE_DIR}")
target_compile_definitions(gpuarray_frontend PRIVATE FMT_HEADER_ONLY)
target_link_options(gpuarray_frontend PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# In a folder of its own, since every library beside the plugins is taken for one.
set_target_properties(gpuarray_frontend PROPERTIES PREFIX "" OUTPUT_NAME clang
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gpuarray/frontend")
add_dependencies(gpuarray gpuarray_frontend)
install(TARGETS gpuarray_frontend LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpuarray/frontend")

file(GLOB support CONFIGURE_DEPENDS host/*.h host/*.ll opencl/*.txt opencl/*.cl
     "${PROJECT_SOURCE_DIR}/src/backends/cuda/cluda.h")
file(GLOB headers CONFIGURE_DEPENDS headers/*.h
     "${PROJECT_SOURCE_DIR}/src/backends/cuda/headers/constants.h"
     "${PROJECT_SOURCE_DIR}/include/gpuarray/backend_checks.h")
set(table "")
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  string(APPEND table "{\"gpuarray/${name}\",\n#include \"${name}.inc\"\n},\n")
endforeach()
gpuarray_embed(gpuarray_frontend ${support} ${headers})
file(CONFIGURE OUTPUT embedded/gpuarray_frontend/device_headers.inc CONTENT "${table}")
# A small unit of its own, so that a change to a header compiles little.
set_source_files_properties(header_texts.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
