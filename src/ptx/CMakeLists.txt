file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(gpuarray_ptx STATIC ${sources})
target_link_libraries(gpuarray_ptx PUBLIC gpuarray_internal)
set_target_properties(gpuarray_ptx PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
