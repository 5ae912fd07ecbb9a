// The macros that give a math function its overloads.
#pragma once

// C++ computes in double if an argument is an integer, or the arguments are a float and a double.
template <class __R, class __A, class __B = __A, class __C = __A>
using __ga_promoted = typename __ga_only_if<
    __ga_is<__A>::__number && __ga_is<__B>::__number && __ga_is<__C>::__number &&
        (__ga_is<__A>::__integer || !__ga_is<__A, __B>::__same || !__ga_is<__A, __C>::__same), __R>::__type;

#define __GA_PROMOTE1(name, R) \
  template <class __A> \
  __ga_promoted<R, __A> name(__A __x) { return name((double)__x); }
#define __GA_PROMOTE2(name) \
  template <class __A, class __B> \
  __ga_promoted<double, __A, __B> name(__A __x, __B __y) { return name((double)__x, (double)__y); }

// NAMEf, and NAME for float and double. The bodies name the type __T.
#define __GA_FOR_TYPE(T, R, name, params, ...) \
  inline R name params { typedef T __T; __VA_ARGS__; }
#define __GA_CUDA_UNARY(name, ...) \
  __GA_FOR_TYPE(float, float, name, (float __x), __VA_ARGS__) \
  __GA_FOR_TYPE(double, double, name, (double __x), __VA_ARGS__) \
  inline float name##f(float __x) { return name(__x); } \
  __GA_PROMOTE1(name, double)
#define __GA_CUDA_BINARY(name, ...) \
  __GA_FOR_TYPE(float, float, name, (float __x, float __y), __VA_ARGS__) \
  __GA_FOR_TYPE(double, double, name, (double __x, double __y), __VA_ARGS__) \
  inline float name##f(float __x, float __y) { return name(__x, __y); } \
  __GA_PROMOTE2(name)

#define __GA_FORWARD1(name, prefix) \
  inline float name##f(float __x) { return prefix##name##f(__x); } \
  inline float name(float __x) { return prefix##name##f(__x); } \
  inline double name(double __x) { return prefix##name(__x); } \
  __GA_PROMOTE1(name, double)
#define __GA_FORWARD2(name, prefix) \
  inline float name##f(float __x, float __y) { return prefix##name##f(__x, __y); } \
  inline float name(float __x, float __y) { return prefix##name##f(__x, __y); } \
  inline double name(double __x, double __y) { return prefix##name(__x, __y); } \
  __GA_PROMOTE2(name)
