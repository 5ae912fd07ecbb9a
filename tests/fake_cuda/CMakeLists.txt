# A libcuda.so.1 that checks how it is called. It has a folder of its own beside bin/, where no
# program finds it by accident, and where the harness still finds ../share.
if(NOT TARGET gpuarray_cuda)
  return()
endif()
set(home "${PROJECT_BINARY_DIR}/fake_cuda")
configure_file(run "${home}/run" COPYONLY)
configure_file(conformance.txt "${home}/conformance.txt" COPYONLY)

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_library(fake_cuda_driver SHARED ${sources})
target_include_directories(fake_cuda_driver SYSTEM PUBLIC "${GPUARRAY_CUDA_INCLUDE_DIR}")
target_compile_options(fake_cuda_driver PRIVATE -Og)
target_link_libraries(fake_cuda_driver PRIVATE Threads::Threads)
set_target_properties(fake_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0 CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${home}")

add_library(fake_cuda_plugin MODULE watching_plugin.cpp)
target_include_directories(fake_cuda_plugin PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(fake_cuda_plugin PRIVATE fake_cuda_driver ${CMAKE_DL_LIBS})
set_target_properties(fake_cuda_plugin PROPERTIES PREFIX "" OUTPUT_NAME cuda
  LIBRARY_OUTPUT_DIRECTORY "${home}/plugins")

# The tests that need the fake, on the conformance suite's harness.
file(GLOB sources CONFIGURE_DEPENDS *.c ../conformance/harness/*.c)
add_executable(fake_cuda_tests ${sources})
target_include_directories(fake_cuda_tests PRIVATE ../conformance)
target_compile_definitions(fake_cuda_tests PRIVATE $<TARGET_PROPERTY:conformance,COMPILE_DEFINITIONS>)
target_compile_options(fake_cuda_tests PRIVATE -O0)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
target_link_libraries(fake_cuda_tests PRIVATE
  gpuarray::gpuarray fake_cuda_driver PkgConfig::cmocka Threads::Threads m ${CMAKE_DL_LIBS})
set_target_properties(fake_cuda_tests PROPERTIES C_STANDARD 11 ENABLE_EXPORTS ON
  C_VISIBILITY_PRESET hidden OUTPUT_NAME tests RUNTIME_OUTPUT_DIRECTORY "${home}")
add_dependencies(fake_cuda_tests fake_cuda_plugin conformance)

add_test(NAME fake_cuda.conformance COMMAND "${home}/run")
add_test(NAME fake_cuda.tests COMMAND "${home}/run" "${home}/tests" -d host -d cuda0)
