// Stands in for the libraries that are written for NVIDIA's devices. Often only host code uses them,
// so it is their names that are refused, and not their headers.
#pragma once

#include <gpuarray/elements.h>

struct __GA_ONLY_ON_CUDA("Thrust runs") thrust {};
struct __GA_ONLY_ON_CUDA("CUB runs") cub {};

#define __GA_GENERATOR(name) \
  struct __GA_ONLY_ON_CUDA("cuRAND runs") curandState##name {}; \
  struct __GA_ONLY_ON_CUDA("cuRAND runs") curandState##name##_t {};
__GA_GENERATOR() __GA_GENERATOR(XORWOW) __GA_GENERATOR(MRG32k3a) __GA_GENERATOR(Philox4_32_10)
__GA_GENERATOR(Sobol32) __GA_GENERATOR(Sobol64)

namespace cuda {
enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
template <class, thread_scope = thread_scope_system>
struct atomic {
  template <class... __Args>
  __GA_ONLY_ON_CUDA("libcu++'s atomics run") __device__ atomic(__Args &&...);
};
template <class, thread_scope = thread_scope_system>
struct atomic_ref {
  template <class... __Args>
  __GA_ONLY_ON_CUDA("libcu++'s atomics run") __device__ atomic_ref(__Args &&...);
};
template <thread_scope>
struct barrier {
  // Any other would be refused in __shared__ memory with no word of the cause.
  __GA_ONLY_ON_CUDA("libcu++'s barriers run") barrier() = default;
  template <class... __Args>
  __GA_ONLY_ON_CUDA("libcu++'s barriers run") __device__ barrier(__Args &&...);
};
template <thread_scope>
struct pipeline {
  template <class... __Args>
  __GA_ONLY_ON_CUDA("libcu++'s pipelines run") __device__ pipeline(__Args &&...);
};
} // namespace cuda
