// C++ computes a math function in double if an argument is an integer, or the arguments are a float
// and a double. NVRTC lacks those overloads, and finds such a call ambiguous or computes in float.
#if !defined(__GA_PROMOTIONS) && __cplusplus >= 201103L
#define __GA_PROMOTIONS

enum __ga_number { __ga_other, __ga_integer, __ga_float, __ga_double };
template <class>
struct __ga_kind {
  enum { __value = __ga_other };
};
#define __GA_KIND(type, kind)                                                                      \
  template <>                                                                                      \
  struct __ga_kind<type> {                                                                         \
    enum { __value = kind };                                                                       \
  };
#define __GA_INTEGERS(type)                                                                        \
  __GA_KIND(signed type, __ga_integer) __GA_KIND(unsigned type, __ga_integer)

template <bool, class>
struct __ga_only_if {};
template <class __R>
struct __ga_only_if<true, __R> {
  typedef __R __type;
};
// It is __R if the arguments are numbers, but for those that are all floats or all doubles.
template <class __R, class __A, class __B = __A, class __C = __A>
using __ga_promoted =
    typename __ga_only_if<__ga_kind<__A>::__value != 0 && __ga_kind<__B>::__value != 0 &&
                              __ga_kind<__C>::__value != 0 &&
                              (__ga_kind<__A>::__value == +__ga_integer ||
                               +__ga_kind<__A>::__value != +__ga_kind<__B>::__value ||
                               +__ga_kind<__A>::__value != +__ga_kind<__C>::__value),
                          __R>::__type;

#define __GA_1(name)                                                                               \
  template <class __A>                                                                             \
  __device__ inline __ga_promoted<decltype(name(0.)), __A> name(__A __a) {                         \
    return name((double)__a);                                                                      \
  }
#define __GA_2(name)                                                                               \
  template <class __A, class __B>                                                                  \
  __device__ inline __ga_promoted<double, __A, __B> name(__A __a, __B __b) {                       \
    return name((double)__a, (double)__b);                                                         \
  }
#define __GA_WITH(name, type)                                                                      \
  template <class __A>                                                                             \
  __device__ inline __ga_promoted<double, __A> name(__A __a, type __b) {                           \
    return name((double)__a, __b);                                                                 \
  }

// clang-format off
__GA_KIND(float, __ga_float) __GA_KIND(double, __ga_double)
__GA_KIND(bool, __ga_integer) __GA_KIND(char, __ga_integer)
__GA_INTEGERS(char) __GA_INTEGERS(short) __GA_INTEGERS(int) __GA_INTEGERS(long)
__GA_INTEGERS(long long)

__GA_1(acos) __GA_1(acosh) __GA_1(asin) __GA_1(asinh) __GA_1(atan) __GA_1(atanh) __GA_1(cbrt)
__GA_1(ceil) __GA_1(cos) __GA_1(cosh) __GA_1(erf) __GA_1(erfc) __GA_1(exp) __GA_1(exp2)
__GA_1(expm1) __GA_1(fabs) __GA_1(floor) __GA_1(lgamma) __GA_1(log) __GA_1(log10) __GA_1(log1p)
__GA_1(log2) __GA_1(logb) __GA_1(nearbyint) __GA_1(rint) __GA_1(round) __GA_1(sin) __GA_1(sinh)
__GA_1(sqrt) __GA_1(tan) __GA_1(tanh) __GA_1(tgamma) __GA_1(trunc)
__GA_1(ilogb) __GA_1(isfinite) __GA_1(isinf) __GA_1(isnan) __GA_1(llrint) __GA_1(llround)
__GA_1(lrint) __GA_1(lround) __GA_1(signbit)
__GA_WITH(frexp, int *) __GA_WITH(ldexp, int) __GA_WITH(scalbln, long) __GA_WITH(scalbn, int)
__GA_2(atan2) __GA_2(copysign) __GA_2(fdim) __GA_2(fmax) __GA_2(fmin) __GA_2(fmod) __GA_2(hypot)
__GA_2(nextafter) __GA_2(pow) __GA_2(remainder)
    // clang-format on

    template <class __A, class __B, class __C>
    __device__ inline __ga_promoted<double, __A, __B, __C> fma(__A __a, __B __b, __C __c) {
  return fma((double)__a, (double)__b, (double)__c);
}
template <class __A, class __B>
__device__ inline __ga_promoted<double, __A, __B> remquo(__A __a, __B __b, int *__quotient) {
  return remquo((double)__a, (double)__b, __quotient);
}

#endif
