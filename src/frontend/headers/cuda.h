// Comes before every source: what CUDA C++ has with no #include. built_ins.cpp adds the parts that
// few kernels need, where a source seems to name them.
#pragma once

#define __GA_FRONTEND__ 1
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 12000

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ __inline__
#define __inline_hint__
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __launch_bounds__(threads, ...) __attribute__((launch_bounds(threads)))
#define __GA_ONLY_ON_CUDA(what) __attribute__((unavailable(what " only on CUDA devices")))
#define __cluster_dims__(...) \
  __attribute__((aligned(sizeof(::__ga_clusters))))
struct __GA_ONLY_ON_CUDA("clusters run") __ga_clusters {};

// Functions between these are device code, and their instructions take the line of their call.
#define __GA_BEGIN \
  _Pragma("clang force_cuda_host_device begin") \
  _Pragma("clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))")
#define __GA_END _Pragma("clang attribute pop") _Pragma("clang force_cuda_host_device end")

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
#define NULL __null

#include <gpuarray/primitives.h>

__GA_BEGIN

template <bool, class>
struct __ga_only_if {};
template <class __T>
struct __ga_only_if<true, __T> {
  typedef __T __type;
};

// Clang cannot put its traits into a template's symbol, and can put these.
template <class __T, class __U = __T>
struct __ga_is {
  static constexpr bool __number = __is_arithmetic(__T), __same = __is_same(__T, __U),
                        __integer = __is_arithmetic(__T) || __is_enum(__T);
};

// Clang takes no attribute of C++'s after one of its own, as in `__shared__ alignas(16) float`.
template <class __T>
char (&__ga_alignment())[alignof(__T)];
template <size_t __bytes>
char (&__ga_alignment())[__bytes ? __bytes : 1];
#define alignas(...) __align__(sizeof(::__ga_alignment<__VA_ARGS__>()))

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
  constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#define __GA_INDEX(name, primitive) \
  struct primitive##_t { \
    __declspec(property(get = __x)) unsigned x; \
    __declspec(property(get = __y)) unsigned y; \
    __declspec(property(get = __z)) unsigned z; \
    static unsigned __x() { return primitive(0); } \
    static unsigned __y() { return primitive(1); } \
    static unsigned __z() { return primitive(2); } \
    operator uint3() const { return {x, y, z}; } \
    operator dim3() const { return {x, y, z}; } \
  }; \
  static constexpr __device__ __attribute__((nodebug)) primitive##_t name asm(#primitive "_v"){};
__GA_INDEX(threadIdx, __ga_thread_idx)
__GA_INDEX(blockIdx, __ga_block_idx)
__GA_INDEX(blockDim, __ga_block_dim)
__GA_INDEX(gridDim, __ga_grid_dim)
static constexpr __attribute__((nodebug)) int warpSize = 32;

inline void __ga_sync_threads() { __ga_barrier(); }
// Clang has a built-in function of this name, for NVIDIA's code.
#define __syncthreads __ga_sync_threads
inline int __syncthreads_count(int __p) { return __ga_barrier_count(__p != 0); }
inline int __syncthreads_and(int __p) { return __ga_barrier_count(__p == 0) == 0; }
inline int __syncthreads_or(int __p) { return __ga_barrier_count(__p != 0) != 0; }
inline void __threadfence() { __ga_fence(); }
inline void __threadfence_block() { __ga_fence(); }
inline void __threadfence_system() { __ga_fence(); }
inline void __nanosleep(unsigned) { __ga_fence(); }
[[noreturn]] inline void __trap() { __ga_trap(); }
[[noreturn]] inline void __brkpt() { __ga_trap(); }
inline long long clock64() { return __ga_clock(); }

// The host's C library may declare these again.
extern "C" {
inline clock_t clock() noexcept { return __ga_clock(); }
inline void *malloc(size_t __size) noexcept { return __ga_malloc(__size); }
inline void free(void *__p) noexcept { __ga_free(__p); }
inline void *memcpy(void *__to, const void *__from, size_t __size) noexcept {
  return __builtin_memcpy(__to, __from, __size);
}
inline void *memset(void *__to, int __byte, size_t __size) noexcept {
  return __builtin_memset(__to, __byte, __size);
}
}

#ifdef __GA_CHECKED__
#define __GA_ASSERT(condition, text) ((condition) ? (void)0 : __ga_failed_assertion(text))
#else
#define __GA_ASSERT(condition, text) \
  ((condition) ? (void)0 : __ga_assert_fail(text, __FILE__, __LINE__, __func__))
#endif
#define assert(...) __GA_ASSERT((__VA_ARGS__), #__VA_ARGS__)

// Hints for a GPU's caches.
#define __GA_LOAD(name) \
  template <class __T> \
  __T name(const __T *__p) { return *__p; }
#define __GA_STORE(name) \
  template <class __T> \
  void name(__T *__p, typename __ga_only_if<true, __T>::__type __v) { *__p = __v; }
__GA_LOAD(__ldg) __GA_LOAD(__ldca) __GA_LOAD(__ldcg) __GA_LOAD(__ldcs) __GA_LOAD(__ldlu)
__GA_LOAD(__ldcv) __GA_STORE(__stwb) __GA_STORE(__stcg) __GA_STORE(__stcs) __GA_STORE(__stwt)

// What the table of an abstract class holds.
extern "C" void __cxa_pure_virtual() { __ga_trap(); }
extern "C" void __cxa_deleted_virtual() { __ga_trap(); }

__GA_END

__device__ inline void *operator new(size_t __size) { return __ga_malloc(__size); }
__device__ inline void *operator new[](size_t __size) { return __ga_malloc(__size); }
__device__ inline void operator delete(void *__p) noexcept { __ga_free(__p); }
__device__ inline void operator delete[](void *__p) noexcept { __ga_free(__p); }
__device__ inline void operator delete(void *__p, size_t) noexcept { __ga_free(__p); }
__device__ inline void operator delete[](void *__p, size_t) noexcept { __ga_free(__p); }
__device__ inline void *operator new(size_t, void *__p) noexcept { return __p; }
__device__ inline void *operator new[](size_t, void *__p) noexcept { return __p; }
