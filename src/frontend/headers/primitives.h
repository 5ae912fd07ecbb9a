// All that the other headers reduce CUDA to, and so all that a lowering must provide, beside these
// of LLVM's own:
//
// - atomicrmw (xchg, add, sub, and, or, xor, min, max, umin, umax, fadd) and cmpxchg, on 32 and 64
//   bits, and volatile loads and stores;
// - the intrinsics for fabs, sqrt, fma, fmuladd, floor, ceil, trunc, rint, round, copysign, minnum,
//   maxnum, ctpop, ctlz, cttz, bitreverse, memcpy and memset.
#pragma once

#define __GA_PURE __attribute__((device, const, nothrow))
#define __GA_EFFECT __attribute__((device, nothrow))

extern "C" {
// The dimension is a constant: 0, 1 or 2.
__GA_PURE unsigned __ga_thread_idx(int);
__GA_PURE unsigned __ga_block_idx(int);
__GA_PURE unsigned __ga_block_dim(int);
__GA_PURE unsigned __ga_grid_dim(int);

__GA_EFFECT void __ga_barrier();
// A barrier that gives the number of threads whose argument is not 0.
__GA_EFFECT int __ga_barrier_count(int);
__GA_EFFECT void __ga_fence();

// A thread's lane is its linear index in the block, modulo 32. Each of these waits for the lanes of
// the mask, but for those that have ended or do not exist. What such a lane gives is undefined.
__GA_EFFECT unsigned __ga_shuffle(unsigned __mask, unsigned __value, unsigned __lane);
__GA_EFFECT unsigned __ga_ballot(unsigned __mask, int __predicate);
__GA_EFFECT void __ga_sync_warp(unsigned __mask);
__GA_EFFECT unsigned __ga_active_mask();

__GA_PURE float __ga_half_to_float(unsigned short);
__GA_PURE unsigned short __ga_float_to_half(float); // To the nearest, or to even.

// __ga_NAMEf and __ga_NAME are the functions of that name in C, and in OpenCL C.
#define __GA_UNARY_PRIMITIVES(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(erf) X(erfc) X(exp) \
  X(exp10) X(exp2) X(expm1) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) X(sin) X(sinh) \
  X(tan) X(tanh) X(tgamma)
#define __GA_BINARY_PRIMITIVES(X) X(atan2) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define __GA_DECLARE_UNARY(name) \
  __GA_PURE float __ga_##name##f(float); \
  __GA_PURE double __ga_##name(double);
#define __GA_DECLARE_BINARY(name) \
  __GA_PURE float __ga_##name##f(float, float); \
  __GA_PURE double __ga_##name(double, double);
__GA_UNARY_PRIMITIVES(__GA_DECLARE_UNARY)
__GA_BINARY_PRIMITIVES(__GA_DECLARE_BINARY)
__GA_PURE float __ga_ldexpf(float, int);
__GA_PURE double __ga_ldexp(double, int);

// Only for a lowering that defines this macro. They need be no more exact than __expf and its kin.
#ifdef __GA_FAST_PRIMITIVES
__GA_PURE float __ga_fast_expf(float);
__GA_PURE float __ga_fast_logf(float);
__GA_PURE float __ga_fast_log2f(float);
__GA_PURE float __ga_fast_sinf(float);
__GA_PURE float __ga_fast_cosf(float);
__GA_PURE float __ga_fast_divf(float, float);
__GA_PURE float __ga_rsqrtf(float);
#endif

__GA_EFFECT __attribute__((noreturn)) void __ga_assert_fail(const char *__text, const char *__file,
                                                            unsigned __line, const char *__function);
__GA_EFFECT __attribute__((noreturn)) void __ga_trap();
__GA_EFFECT unsigned long long __ga_clock();
__GA_EFFECT void *__ga_malloc(__SIZE_TYPE__);
__GA_EFFECT void __ga_free(void *);
// Only in a checked build, whose pass replaces them. The thread goes on.
#ifdef __GA_CHECKED__
__GA_EFFECT void __ga_failed_assertion(const char *__text);
__GA_EFFECT void __ga_bad_index(const void *__data, int __axis, long long __index, long long __extent);
#endif
// A plain variadic call of __ga_printf.
__attribute__((host, device, format(printf, 1, 2))) int printf(const char *, ...) asm("__ga_printf");
}
