// Comes before each header of the host's C++ library, which is then read as device code.
#pragma once

#include <gpuarray/c_library.h>

// Its operators new and delete stay the host's, beside ours. <typeinfo> has what <new> includes.
#pragma clang force_cuda_host_device begin
#include <typeinfo>
#pragma clang force_cuda_host_device end
#ifdef __GA_DEFAULT_DEVICE
#pragma clang force_cuda_host_device end
#endif
#include <new>
#ifdef __GA_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif

// Else std::complex would call the host's cexp and its kin.
#undef _GLIBCXX_USE_C99_COMPLEX
#undef _GLIBCXX_USE_C99_COMPLEX_TR1
#undef _GLIBCXX_USE_C99_COMPLEX_ARC

__GA_BEGIN
// Clang calls these for a complex product that is NaN, and for any quotient.
#define __GA_COMPLEX_RUNTIME(T, letter) \
  extern "C" inline _Complex T __mul##letter##c3(T __a, T __b, T __c, T __d) { \
    return {__a * __c - __b * __d, __a * __d + __b * __c}; \
  } \
  extern "C" inline _Complex T __div##letter##c3(T __a, T __b, T __c, T __d) { \
    const T __scale = fmax(fabs(__c), fabs(__d)); \
    if (__scale == 0) return {__a / __scale, __b / __scale}; \
    __c /= __scale, __d /= __scale; \
    const T __norm = __c * __c + __d * __d; \
    return {(__a * __c + __b * __d) / __norm / __scale, (__b * __c - __a * __d) / __norm / __scale}; \
  }
__GA_COMPLEX_RUNTIME(float, s) __GA_COMPLEX_RUNTIME(double, d)

// Where it would throw, as in array::at(), the kernel stops.
namespace std {
[[noreturn]] inline void __throw_out_of_range_fmt(const char *, ...) { __ga_trap(); }
} // namespace std
extern "C" [[noreturn]] inline void abort() noexcept { __ga_trap(); }
__GA_END
