# The core's pure functions, with no device.
find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(internals ${sources})
target_link_libraries(internals PRIVATE gpuarray_core gpuarray_ptx_checks GTest::gtest_main)
# GoogleTest's headers take most of the compile time.
set_target_properties(internals PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(internals PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples/")
target_compile_options(internals PRIVATE -O0)
add_test(NAME internals COMMAND internals --gtest_brief=1)
set_tests_properties(internals PROPERTIES
  ENVIRONMENT "GPUARRAY_BACKEND_PATH=$<TARGET_FILE_DIR:gpuarray>/gpuarray;GPUARRAY_CACHE_PATH=off")
