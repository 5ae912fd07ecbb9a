// The math functions that CUDA has and OpenCL C lacks.
#pragma once

#include <gpuarray/math_functions.h>

__GA_BEGIN

#define __GA_PI 3.141592653589793
#define __GA_INFINITY __builtin_inf()
#define __GA_NAN __builtin_nan("")

// The argument is reduced exactly, in quarter turns, before it is multiplied by pi.
template <class __T>
__T __ga_sin_turned(__T __x, int __quarters) {
  const __T __within = __x - 2 * trunc(__x / 2);
  const __T __nearest = rint(2 * __within);
  const __T __angle = (__within - __nearest / 2) * (__T)__GA_PI;
  __quarters += __ga_saturated<int>(__nearest);
  const __T __value = __quarters & 1 ? cos(__angle) : sin(__angle);
  return __quarters & 2 ? 0 - __value : __value;
}
__GA_CUDA_UNARY(sinpi, return __x == trunc(__x) && isfinite(__x) ? __x * 0 : __ga_sin_turned(__x, 0))
__GA_CUDA_UNARY(cospi, return __ga_sin_turned(__x, 1))
inline void sincospi(double __x, double *__sin, double *__cos) { *__sin = sinpi(__x), *__cos = cospi(__x); }
inline void sincospi(float __x, float *__sin, float *__cos) { *__sin = sinpi(__x), *__cos = cospi(__x); }
inline void sincospif(float __x, float *__sin, float *__cos) { sincospi(__x, __sin, __cos); }

__GA_CUDA_UNARY(rcbrt, return 1 / cbrt(__x))
__GA_CUDA_BINARY(rhypot, return 1 / hypot(__x, __y))
#define __GA_NORMS(T, f) \
  inline T norm3d##f(T __a, T __b, T __c) { return hypot(hypot(__a, __b), __c); } \
  inline T norm4d##f(T __a, T __b, T __c, T __d) { return hypot(hypot(__a, __b), hypot(__c, __d)); } \
  inline T rnorm3d##f(T __a, T __b, T __c) { return 1 / norm3d##f(__a, __b, __c); } \
  inline T rnorm4d##f(T __a, T __b, T __c, T __d) { return 1 / norm4d##f(__a, __b, __c, __d); } \
  inline T norm##f(int __count, const T *__p) { \
    T __length = 0; \
    for (int __i = 0; __i < __count; ++__i) __length = hypot(__length, __p[__i]); \
    return __length; \
  } \
  inline T rnorm##f(int __count, const T *__p) { return 1 / norm##f(__count, __p); }
__GA_NORMS(float, f)
__GA_NORMS(double, )

// Past 8 the asymptotic series is exact to the last bit, and erfc would soon underflow.
template <class __T>
__T __ga_erfcx(__T __x) {
  const __T __square = __x * __x;
  if (__x < -27) return (__T)__GA_INFINITY;
  if (!(__x > 8)) return exp(__square) * (1 + fma(__x, __x, -__square)) * erfc(__x);
  __T __sum = 1;
  for (int __k = 41; __k > 0; __k -= 2) __sum = 1 - __sum * __k / (2 * __square);
  return __sum * (__T)0.5641895835477563 / __x;
}
__GA_CUDA_UNARY(erfcx, return __ga_erfcx(__x))

// The x with erf(x) = p and erfc(x) = q, for p >= 0, by Newton's method from Winitzki's estimate. In
// the tail it solves for the logarithm, which is nearly a parabola.
template <class __T>
__T __ga_inverse_erf(__T __p, __T __q) {
  if (!(__q > 0)) return __q == 0 ? (__T)__GA_INFINITY : (__T)__GA_NAN;
  const __T __slope = (__T)0.886226925452758;
  const __T __log = log(__q * (1 + __p));
  const __T __b = (__T)4.33 + __log / 2;
  __T __x = __p < (__T)0.5 ? __p * __slope : sqrt(sqrt(__b * __b - __log / (__T)0.147) - __b);
  for (int __step = 0; __step < 4; ++__step)
    if (__p < (__T)0.5) {
      __x -= (erf(__x) - __p) * __slope * exp(__x * __x);
    } else {
      const __T __scaled = erfcx(__x);
      __x += (log(__scaled) - fma(__x, __x, log(__q))) * __slope * __scaled;
    }
  return __x;
}
__GA_CUDA_UNARY(erfinv, return copysign(__ga_inverse_erf(fabs(__x), 1 - fabs(__x)), __x))
__GA_CUDA_UNARY(erfcinv, return copysign(__ga_inverse_erf(fabs(1 - __x), __x < 1 ? __x : 2 - __x), 1 - __x))
__GA_CUDA_UNARY(normcdfinv, return (__T)-1.4142135623730951 * erfcinv(2 * __x))
// In the tail, erfc would magnify the rounding of its argument.
__GA_CUDA_UNARY(normcdf,
  const __T __scaled = __x * (__T)-0.7071067811865476;
  if (!(__x < -1 && __x > -40)) return erfc(__scaled) / 2;
  const __T __square = __x * __x;
  return erfcx(__scaled) / 2 * (1 - fma(__x, __x, -__square) / 2) * exp(-__square / 2))

// The Bessel functions of orders 0 and 1 at some x > 0, and J of one other order.
struct __ga_bessel {
  double __j[2] = {}, __y[2] = {}, __jn = 0;

  __ga_bessel(int __n, double __x) {
    if (__x > 25 && __x > __n)
      __by_asymptotes(__n, __x);
    else
      __by_descent(__n, __x);
  }

  static double __ascend(int __n, double __x, double __below, double __at) {
    if (__n == 0) return __below;
    for (int __k = 1; __k < __n && isfinite(__at); ++__k) {
      const double __above = 2 * __k / __x * __at - __below;
      __below = __at, __at = __above;
    }
    return __at;
  }

  // Hankel's expansion.
  void __by_asymptotes(int __n, double __x) {
    for (int __order = 0; __order < 2; ++__order) {
      double __p = 1, __q = 0, __term = 1;
      for (int __k = 1; __k < 24; ++__k) {
        __term *= (4 * __order - (2 * __k - 1) * (2 * __k - 1)) / (8 * __k * __x);
        const double __signed_term = __k & 2 ? -__term : __term;
        __p += __k & 1 ? 0 : __signed_term, __q += __k & 1 ? __signed_term : 0;
      }
      const double __sum = sin(__x) + cos(__x), __difference = sin(__x) - cos(__x);
      const double __cos = __order ? __difference : __sum, __sin = __order ? -__sum : __difference;
      __j[__order] = (__p * __cos - __q * __sin) / sqrt(__GA_PI * __x);
      __y[__order] = (__p * __sin + __q * __cos) / sqrt(__GA_PI * __x);
    }
    __jn = __ascend(__n, __x, __j[0], __j[1]);
  }

  // Miller's recurrence for J, and Neumann's series for Y.
  void __by_descent(int __n, double __x) {
    double __above = 0, __at = 1e-300, __total = 0, __even = 0, __odd = 0;
    for (int __k = __x < 1e-100 ? min(__n, 3) + 1 : __n + 70 + (int)sqrt(40.0 * __n); __k > 0; --__k) {
      const double __sign = __k & 2 ? -1 : 1, __half = __k / 2;
      if (__k == __n) __jn = __at;
      if (__k % 2 == 0) __total += 2 * __at, __even += __sign * __at / __half;
      else if (__k > 1) __odd += __sign * __k * __at / (__half * (__half + 1));
      const double __below = 2 * __k * __at / __x - __above;
      const double __scale = fabs(__below) > 1 ? 1e-200 : 1;
      __above = __at * __scale, __at = __below * __scale;
      __jn *= __scale, __total *= __scale, __even *= __scale, __odd *= __scale;
    }
    __total += __at;
    __j[0] = __at / __total, __j[1] = __above / __total;
    __jn = __n == 0 ? __j[0] : __jn / __total;
    const double __log = log(__x / 2) + 0.5772156649015329;
    __y[0] = 2 / __GA_PI * (__log * __j[0] - 2 * __even / __total);
    __y[1] = 2 / __GA_PI * ((__log - 1) * __j[1] - __j[0] / __x - __odd / __total);
  }
};

inline double __ga_jn(int __n, double __x) {
  if (__n < 0 || isnan(__x)) return __GA_NAN;
  if (__x == 0 || isinf(__x)) return __x == 0 && __n == 0;
  return __ga_bessel(__n, fabs(__x)).__jn * (__x < 0 && __n % 2 ? -1 : 1);
}
inline double __ga_yn(int __n, double __x) {
  if (__n < 0 || !(__x >= 0)) return __GA_NAN;
  if (__x == 0 || isinf(__x)) return __x == 0 ? -__GA_INFINITY : 0;
  const __ga_bessel __at(0, __x);
  return __ga_bessel::__ascend(__n, __x, __at.__y[0], __at.__y[1]);
}
inline double __ga_in(int __n, double __x) {
  double __term = __n ? __x / 2 : 1, __sum = __term;
  for (int __k = 1; fabs(__term) > fabs(__sum) * 1e-17; ++__k)
    __sum += __term *= __x * __x / (4.0 * __k * (__k + __n));
  return isinf(__x) && __n == 0 ? __GA_INFINITY : isnan(__x) ? __x : __sum;
}

#define __GA_BESSEL(name, order, function) \
  inline double name(double __x) { return function(order, __x); } \
  inline float name##f(float __x) { return function(order, __x); }
__GA_BESSEL(j0, 0, __ga_jn) __GA_BESSEL(j1, 1, __ga_jn) __GA_BESSEL(y0, 0, __ga_yn)
__GA_BESSEL(y1, 1, __ga_yn) __GA_BESSEL(cyl_bessel_i0, 0, __ga_in)
__GA_BESSEL(cyl_bessel_i1, 1, __ga_in)
inline double jn(int __n, double __x) { return __ga_jn(__n, __x); }
inline double yn(int __n, double __x) { return __ga_yn(__n, __x); }
inline float jnf(int __n, float __x) { return __ga_jn(__n, __x); }
inline float ynf(int __n, float __x) { return __ga_yn(__n, __x); }

__GA_END
