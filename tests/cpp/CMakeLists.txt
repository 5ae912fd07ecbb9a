# gpuarray.hpp, in the oldest C++ that it supports, on the default device.
find_package(GTest REQUIRED)
add_executable(cpp_layer launches.cpp ../conformance/harness/sanitizers.c)
set_target_properties(cpp_layer PROPERTIES CXX_STANDARD 17 ENABLE_EXPORTS ON)
target_link_libraries(cpp_layer PRIVATE gpuarray::gpuarray GTest::gtest_main)
add_test(NAME cpp_layer COMMAND cpp_layer)
set_tests_properties(cpp_layer PROPERTIES ENVIRONMENT GPUARRAY_CACHE_PATH=off)
