// Arithmetic and conversions with a named rounding.
#pragma once

#include <gpuarray/math_functions.h>
#include <gpuarray/rounding_step.h>

__GA_BEGIN

#define __GA_ROUNDINGS(X, ...) \
  X(rn, rint, __VA_ARGS__) X(rz, trunc, __VA_ARGS__) X(ru, ceil, __VA_ARGS__) X(rd, floor, __VA_ARGS__)

// What the nearest sum lacks of the exact one.
template <class __T>
__T __ga_sum_error(__T __x, __T __y) {
  const __T __sum = __x + __y;
  return fabs(__x) > fabs(__y) ? __y - (__sum - __x) : __x - (__sum - __y);
}

// The sign of x * y - z. The factors are scaled to about 1, lest the difference underflow.
template <class __T>
int __ga_product_side(__T __x, __T __y, __T __z) {
  int __m, __n;
  const __T __a = frexp(__x, &__m), __b = frexp(__y, &__n);
  return __ga_sign(fma(__a, __b, -ldexp(__z, -__m - __n)));
}

template <class __T>
__T __ga_add(__ga_rounding __mode, __T __x, __T __y) {
  const __T __sum = __x + __y;
  if (__mode == __ga_rn) return __sum;
  if (__mode == __ga_rd && __sum == 0) return -(-__x - __y);
  return __ga_rounded(__mode, __sum, __ga_sign(__ga_sum_error(__x, __y)));
}
template <class __T>
__T __ga_sub(__ga_rounding __mode, __T __x, __T __y) { return __ga_add(__mode, __x, -__y); }
template <class __T>
__T __ga_mul(__ga_rounding __mode, __T __x, __T __y) {
  const __T __product = __x * __y;
  if (__mode == __ga_rn) return __product;
  return __ga_rounded(__mode, __product, __ga_product_side(__x, __y, __product));
}
template <class __T>
__T __ga_div(__ga_rounding __mode, __T __x, __T __y) {
  const __T __quotient = __x / __y;
  if (__mode == __ga_rn || !isfinite(__y)) return __quotient;
  const int __side = __quotient == 0 ? -__ga_sign(__x) : __ga_product_side(__quotient, __y, __x);
  return __ga_rounded(__mode, __quotient, -__side * __ga_sign(__y));
}
template <class __T>
__T __ga_root(__ga_rounding __mode, __T __x) {
  const __T __root = sqrt(__x);
  if (__mode == __ga_rn) return __root;
  return __ga_rounded(__mode, __root, -__ga_product_side(__root, __root, __x));
}

// The product of two floats is exact in a double.
inline float __ga_fused(__ga_rounding __mode, float __x, float __y, float __z) {
  if (__mode == __ga_rn) return fma(__x, __y, __z);
  return __ga_narrowed(__mode, __ga_add(__mode, (double)__x * __y, (double)__z));
}
// The error of a fused product, after Boldo and Muller.
inline double __ga_fused(__ga_rounding __mode, double __x, double __y, double __z) {
  const double __nearest = fma(__x, __y, __z), __high = __x * __y;
  if (__mode == __ga_rn) return __nearest;
  if (isinf(__nearest) && isfinite(__x) && isfinite(__y) && isfinite(__z))
    return __ga_rounded(__mode, __nearest, -__ga_sign(__nearest));
  const double __low = fma(__x, __y, -__high), __tail = __z + __low;
  const double __error = (__high + __tail - __nearest) + __ga_sum_error(__high, __tail);
  if (__nearest == 0 && __error == 0 && __low == 0) return __ga_add(__mode, __ga_mul(__mode, __x, __y), __z);
  return __ga_rounded(__mode, __nearest, __ga_sign(__error + __ga_sum_error(__z, __low)));
}

// These are templates only so that Clang need not look into those that are not called.
#define __GA_LAZY template <int __lazy = 0>
#define __GA_MODE(mode) __ga_rounding(__ga_##mode + __lazy)
#define __GA_ROUNDED_OPERATION(mode, whole, T, letter, name) \
  __GA_LAZY T __##letter##name##_##mode(T __x, T __y) { return __ga_##name(__GA_MODE(mode), __x, __y); }
#define __GA_ROUNDED_ARITHMETIC(mode, whole, T, letter, fma) \
  __GA_ROUNDED_OPERATION(mode, whole, T, letter, add) __GA_ROUNDED_OPERATION(mode, whole, T, letter, sub) \
  __GA_ROUNDED_OPERATION(mode, whole, T, letter, mul) __GA_ROUNDED_OPERATION(mode, whole, T, letter, div) \
  __GA_LAZY T __##letter##rcp_##mode(T __x) { return __ga_div(__GA_MODE(mode), (T)1, __x); } \
  __GA_LAZY T __##letter##sqrt_##mode(T __x) { return __ga_root(__GA_MODE(mode), __x); } \
  __GA_LAZY T fma##_##mode(T __x, T __y, T __z) { return __ga_fused(__GA_MODE(mode), __x, __y, __z); }
#define __GA_ROUNDED_CONVERSION(mode, whole, T, name, I) \
  __GA_LAZY I __##T##2##name##_##mode(T __x) { return __ga_saturated<I>(whole(__x)); } \
  __GA_LAZY T __##name##2##T##_##mode(I __n) { return __ga_from_integer<T>(__GA_MODE(mode), __n); }
#define __GA_ROUNDED_CONVERSIONS(mode, whole, T) \
  __GA_ROUNDED_CONVERSION(mode, whole, T, int, int) __GA_ROUNDED_CONVERSION(mode, whole, T, uint, unsigned) \
  __GA_ROUNDED_CONVERSION(mode, whole, T, ll, long long) \
  __GA_ROUNDED_CONVERSION(mode, whole, T, ull, unsigned long long)
#define __GA_ROUNDED_OTHERS(mode, whole, ...) \
  __GA_LAZY float __double2float_##mode(double __x) { return __ga_narrowed(__GA_MODE(mode), __x); } \
  __GA_LAZY float __fmaf_ieee_##mode(float __x, float __y, float __z) { return __fmaf_##mode(__x, __y, __z); }
__GA_ROUNDINGS(__GA_ROUNDED_ARITHMETIC, float, f, __fmaf)
__GA_ROUNDINGS(__GA_ROUNDED_ARITHMETIC, double, d, __fma)
__GA_ROUNDINGS(__GA_ROUNDED_CONVERSIONS, float)
__GA_ROUNDINGS(__GA_ROUNDED_CONVERSIONS, double)
__GA_ROUNDINGS(__GA_ROUNDED_OTHERS, )
inline float __frsqrt_rn(float __x) { return 1 / sqrt((double)__x); }

__GA_END
