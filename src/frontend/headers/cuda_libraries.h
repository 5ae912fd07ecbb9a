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
struct __GA_ONLY_ON_CUDA("libcu++'s atomics run") atomic {};
template <class, thread_scope = thread_scope_system>
struct __GA_ONLY_ON_CUDA("libcu++'s atomics run") atomic_ref {};
template <thread_scope>
struct __GA_ONLY_ON_CUDA("libcu++'s barriers run") barrier {};
template <thread_scope>
struct __GA_ONLY_ON_CUDA("libcu++'s pipelines run") pipeline {};
} // namespace cuda
