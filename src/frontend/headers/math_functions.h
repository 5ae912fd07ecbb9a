// The math functions of C and C++.
#pragma once

#include <gpuarray/extremes.h>
#include <gpuarray/fast_math.h>
#include <gpuarray/math_overloads.h>

__GA_BEGIN

#define __GA_PRIMITIVE1(name) __GA_FORWARD1(name, __ga_)
#define __GA_PRIMITIVE2(name) __GA_FORWARD2(name, __ga_)
__GA_UNARY_PRIMITIVES(__GA_PRIMITIVE1)
__GA_BINARY_PRIMITIVES(__GA_PRIMITIVE2)
__GA_FORWARD1(ceil, __builtin_) __GA_FORWARD1(fabs, __builtin_) __GA_FORWARD1(floor, __builtin_)
__GA_FORWARD1(rint, __builtin_) __GA_FORWARD1(round, __builtin_) __GA_FORWARD1(sqrt, __builtin_)
__GA_FORWARD1(trunc, __builtin_) __GA_FORWARD2(copysign, __builtin_)
__GA_FORWARD2(fmax, __builtin_) __GA_FORWARD2(fmin, __builtin_)
__GA_CUDA_UNARY(nearbyint, return rint(__x))
__GA_CUDA_BINARY(fdim, return __x <= __y ? 0 : __x - __y)

// As NVRTC has it. With the host's headers, it is computed in double.
#ifndef __GA_WITHOUT_HOST_CODE
inline float pow(float __x, int __n) { return pow(__x, (float)__n); }
#endif

inline float fmaf(float __x, float __y, float __z) { return __builtin_fmaf(__x, __y, __z); }
inline float fma(float __x, float __y, float __z) { return __builtin_fmaf(__x, __y, __z); }
inline double fma(double __x, double __y, double __z) { return __builtin_fma(__x, __y, __z); }
template <class __A, class __B, class __C>
__ga_promoted<double, __A, __B, __C> fma(__A __x, __B __y, __C __z) {
  return __builtin_fma(__x, __y, __z);
}

// A GPU converts what is out of range to the nearest integer that there is, and NaN to 0.
template <class __I, class __T>
__I __ga_saturated(__T __x) {
  constexpr __I __most = (__I)-1 > 0 ? (__I)-1 : (__I)((1ull << (8 * sizeof(__I) - 1)) - 1);
  constexpr __I __least = ~__most;
  return __x >= (__T)__most ? __most : __x <= (__T)__least ? __least : __x == __x ? (__I)__x : 0;
}

#define __GA_TO_INTEGER(name, I, rounded, T) \
  inline I name(T __x) { return __ga_saturated<I>(rounded(__x)); }
#define __GA_BY_TYPE(T, f, Bits) \
  inline bool isnan(T __x) { return __x != __x; } \
  inline bool isinf(T __x) { return fabs(__x) == __builtin_inf##f(); } \
  inline bool isfinite(T __x) { return fabs(__x) < __builtin_inf##f(); } \
  inline bool signbit(T __x) { return __builtin_bit_cast(Bits, __x) < 0; } \
  inline int __isnan##f(T __x) { return isnan(__x); } \
  inline int __isinf##f(T __x) { return isinf(__x); } \
  inline int __finite##f(T __x) { return isfinite(__x); } \
  inline int __signbit##f(T __x) { return signbit(__x); } \
  inline T nan##f(const char *) { return __builtin_nan##f(""); } \
  inline T ldexp(T __x, int __n) { return __ga_ldexp##f(__x, __n); } \
  inline T scalbn(T __x, int __n) { return ldexp(__x, __n); } \
  inline T scalbln(T __x, long __n) { \
    return ldexp(__x, __n > 9999 ? 9999 : __n < -9999 ? -9999 : (int)__n); \
  } \
  inline int ilogb(T __x) { return isnan(__x) ? -__INT_MAX__ - 1 : __ga_saturated<int>(logb(__x)); } \
  inline T frexp(T __x, int *__n) { \
    *__n = __x != 0 && isfinite(__x) ? (int)logb(__x) + 1 : 0; \
    return ldexp(__x, -*__n); \
  } \
  inline T modf(T __x, T *__whole) { \
    *__whole = trunc(__x); \
    return copysign(isinf(__x) ? (T)0 : __x - *__whole, __x); \
  } \
  inline T remquo(T __x, T __y, int *__quotient) { \
    const T __part = fmod(fabs(__x), 8 * fabs(__y)); \
    const T __times = __part / fabs(__y) - remainder(__part, __y) / fabs(__y); \
    *__quotient = (__ga_saturated<int>(rint(__times)) & 7) * (signbit(__x) == signbit(__y) ? 1 : -1); \
    return remainder(__x, __y); \
  } \
  inline void sincos(T __x, T *__sin, T *__cos) { *__sin = sin(__x), *__cos = cos(__x); } \
  __GA_TO_INTEGER(lrint, long, rint, T) __GA_TO_INTEGER(llrint, long long, rint, T) \
  __GA_TO_INTEGER(lround, long, round, T) __GA_TO_INTEGER(llround, long long, round, T)
__GA_BY_TYPE(float, f, int)
__GA_BY_TYPE(double, , long)
__GA_PROMOTE1(isnan, bool) __GA_PROMOTE1(isinf, bool) __GA_PROMOTE1(isfinite, bool)
__GA_PROMOTE1(signbit, bool) __GA_PROMOTE1(ilogb, int) __GA_PROMOTE1(lrint, long)
__GA_PROMOTE1(lround, long) __GA_PROMOTE1(llrint, long long) __GA_PROMOTE1(llround, long long)
#define __GA_PROMOTE_FIRST(name, Second) \
  template <class __A> \
  __ga_promoted<double, __A> name(__A __x, Second __y) { return name((double)__x, __y); } \
  inline float name##f(float __x, Second __y) { return name(__x, __y); }
__GA_PROMOTE_FIRST(ldexp, int) __GA_PROMOTE_FIRST(scalbn, int) __GA_PROMOTE_FIRST(scalbln, long)
__GA_PROMOTE_FIRST(frexp, int *)
template <class __A, class __B>
__ga_promoted<double, __A, __B> remquo(__A __x, __B __y, int *__quotient) {
  return remquo((double)__x, (double)__y, __quotient);
}

inline int ilogbf(float __x) { return ilogb(__x); }
inline long lrintf(float __x) { return lrint(__x); }
inline long lroundf(float __x) { return lround(__x); }
inline long long llrintf(float __x) { return llrint(__x); }
inline long long llroundf(float __x) { return llround(__x); }
inline float modff(float __x, float *__whole) { return modf(__x, __whole); }
inline float remquof(float __x, float __y, int *__quotient) { return remquo(__x, __y, __quotient); }
inline void sincosf(float __x, float *__sin, float *__cos) { sincos(__x, __sin, __cos); }

__GA_END
