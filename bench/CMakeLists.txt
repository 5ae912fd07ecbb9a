find_path(GPUARRAY_BENCH_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
if(NOT GPUARRAY_CUDA_INCLUDE_DIR)
  message(FATAL_ERROR "The benchmarks need cuda.h and nvrtc.h, which scripts/bench fetches.")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpuarray-bench ${sources})
# It replaces malloc, which its callers must not see into.
set_source_files_properties(heap_counter.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(gpuarray-bench PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(gpuarray-bench PRIVATE .)
target_include_directories(gpuarray-bench SYSTEM PRIVATE
  ${GPUARRAY_CUDA_INCLUDE_DIR} ${GPUARRAY_BENCH_OPENCL_INCLUDE_DIR})
target_link_libraries(gpuarray-bench PRIVATE gpuarray::gpuarray Threads::Threads ${CMAKE_DL_LIBS})
# DT_RPATH, unlike DT_RUNPATH, also serves the dlopen() calls of libgpuarray 0.7.6.
target_link_options(gpuarray-bench PRIVATE LINKER:--disable-new-dtags)
set_target_properties(gpuarray-bench PROPERTIES
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../share/gpuarray-bench/peer")

set(resources ${PROJECT_BINARY_DIR}/share/gpuarray-bench)
file(MAKE_DIRECTORY ${resources}/kernels ${resources}/peer)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*)
foreach(kernel IN LISTS kernels)
  configure_file(${kernel} ${resources}/kernels/ COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/src/backends/cuda/cluda.h ${resources}/cuda/cluda.h COPYONLY)
