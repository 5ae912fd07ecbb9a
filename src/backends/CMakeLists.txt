function(gpuarray_add_plugin name)
  set(target gpuarray_${name})
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${target} MODULE ${sources})
  target_link_libraries(${target} PRIVATE gpuarray_internal gpuarray_ptx)
  target_compile_definitions(${target} PRIVATE FMT_HEADER_ONLY)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}")
  # The vendors' headers take most of the compile time, so a plugin is compiled as one file.
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} UNITY_BUILD ON
                        UNITY_BUILD_BATCH_SIZE 0
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gpuarray")
  add_dependencies(gpuarray ${target})
  install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpuarray")
endfunction()

find_path(GPUARRAY_CUDA_INCLUDE_DIR nvrtc.h
          HINTS ENV CUDA_HOME ENV CUDA_PATH ENV CONDA_PREFIX PATHS /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include)
# pip's build has site-packages on the prefix path.
find_path(GPUARRAY_CUDA_INCLUDE_DIR nvrtc.h PATH_SUFFIXES nvidia/cu13/include)
if(EXISTS "${GPUARRAY_CUDA_INCLUDE_DIR}/cuda.h")
  gpuarray_add_plugin(cuda)
  file(GLOB headers CONFIGURE_DEPENDS cuda/headers/*.h)
  gpuarray_embed(gpuarray_cuda ${headers} cuda/cluda.h cuda/probe.cu cuda/layouts.cu
                 cuda/checked.cu)
  target_link_libraries(gpuarray_cuda PRIVATE gpuarray_ptx_checks)
  target_include_directories(gpuarray_cuda SYSTEM PRIVATE "${GPUARRAY_CUDA_INCLUDE_DIR}")
else()
  message(WARNING "The CUDA plugin is left out: cuda.h and nvrtc.h were not found. Install the "
                  "CUDA toolkit (nvidia-cuda-dev), or set GPUARRAY_CUDA_INCLUDE_DIR.")
endif()

find_package(OpenCL QUIET)
find_path(GPUARRAY_CLHPP_INCLUDE_DIR CL/opencl.hpp)
if(OpenCL_FOUND AND GPUARRAY_CLHPP_INCLUDE_DIR)
  gpuarray_add_plugin(opencl)
  gpuarray_embed(gpuarray_opencl opencl/cluda.h opencl/no_double.cl opencl/probe.cl
                 opencl/views.cl)
  target_include_directories(gpuarray_opencl SYSTEM PRIVATE "${GPUARRAY_CLHPP_INCLUDE_DIR}")
  target_link_libraries(gpuarray_opencl PRIVATE OpenCL::OpenCL)
  # It only writes kernels, and optimising it would double the time of the plugin's build.
  set_source_files_properties(opencl/vkfft.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "-O0;-Wno-unused-value")
  find_path(GPUARRAY_VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT)
  if(GPUARRAY_VKFFT_INCLUDE_DIR)
    target_include_directories(gpuarray_opencl SYSTEM PRIVATE "${GPUARRAY_VKFFT_INCLUDE_DIR}")
    target_compile_definitions(gpuarray_opencl PRIVATE GPUARRAY_HAS_VKFFT)
  else()
    message(WARNING "Fourier transforms on OpenCL are left out: install libvkfft-dev.")
  endif()
else()
  message(WARNING "The OpenCL plugin is left out: install ocl-icd-opencl-dev and "
                  "opencl-clhpp-headers.")
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  gpuarray_add_plugin(cpu)
  gpuarray_embed(gpuarray_cpu cuda/cluda.h cuda/headers/constants.h)
else()
  message(WARNING "The CPU plugin is left out: it needs an x86-64 processor.")
endif()
