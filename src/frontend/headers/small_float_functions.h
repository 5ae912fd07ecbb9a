// The part of small_float.h that is named functions, and not types and operators.

inline __S __GA_NAMED(__ga_rounded_, )(__ga_rounding __mode, float __v) {
  const __S __nearest = __v;
  const int __side = __ga_sign(__v - (float)__nearest);
  return __GA_NAMED(__short_as_, )(__ga_rounded_bits<short>(__mode, __nearest.__x, __side));
}
#define __GA_SMALL_INTEGER(mode, whole, name, I) \
  __GA_LAZY I __GA_NAMED(__, 2##name##_##mode)(__S __a) { return __ga_saturated<I>(whole((float)__a)); } \
  __GA_LAZY __S __GA_NAMED(__##name##2, _##mode)(I __n) { \
    return __GA_NAMED(__ga_rounded_, )(__GA_MODE(mode), __ga_from_integer<float>(__ga_to_odd, +__n)); \
  }
#define __GA_SMALL_CONVERSIONS(mode, whole, ...) \
  __GA_SMALL_INTEGER(mode, whole, short, short) __GA_SMALL_INTEGER(mode, whole, ushort, unsigned short) \
  __GA_SMALL_INTEGER(mode, whole, int, int) __GA_SMALL_INTEGER(mode, whole, uint, unsigned) \
  __GA_SMALL_INTEGER(mode, whole, ll, long long) __GA_SMALL_INTEGER(mode, whole, ull, unsigned long long)
#define __GA_SMALL_DIRECTED(mode) \
  inline __S __GA_NAMED(__float2, _##mode)(float __v) { return __GA_NAMED(__ga_rounded_, )(__ga_##mode, __v); }
__GA_SMALL_DIRECTED(rz) __GA_SMALL_DIRECTED(ru) __GA_SMALL_DIRECTED(rd)
__GA_ROUNDINGS(__GA_SMALL_CONVERSIONS, )

// Each `result` is a float, of the floats __x, __y and __z.
#define __GA_SMALL1(one, pair, result) \
  inline __S one(__S __a) { const float __x = __a; return result; } \
  inline __P pair(__P __a) { return {one(__a.x), one(__a.y)}; }
#define __GA_SMALL2(one, pair, result) \
  inline __S one(__S __a, __S __b) { const float __x = __a, __y = __b; return result; } \
  inline __P pair(__P __a, __P __b) { return {one(__a.x, __b.x), one(__a.y, __b.y)}; }
#define __GA_SMALL3(one, pair, result) \
  inline __S one(__S __a, __S __b, __S __c) { \
    const float __x = __a, __y = __b, __z = __c; \
    const float __fused = isfinite(__x * __y) ? __ga_add(__ga_to_odd, __x * __y, __z) : fma(__x, __y, __z); \
    return result; \
  } \
  inline __P pair(__P __a, __P __b, __P __c) { return {one(__a.x, __b.x, __c.x), one(__a.y, __b.y, __c.y)}; }
#define __GA_SMALL_ARITHMETIC(op, name) \
  __GA_SMALL2(name, name##2, __x op __y) __GA_SMALL2(name##_rn, name##2_rn, __x op __y) \
  __GA_SMALL2(name##_sat, name##2_sat, __saturatef(__x op __y))
__GA_SMALL_ARITHMETIC(+, __hadd) __GA_SMALL_ARITHMETIC(-, __hsub)
__GA_SMALL_ARITHMETIC(*, __hmul) __GA_SMALL_ARITHMETIC(/, __hdiv)
inline __P __h2div(__P __a, __P __b) { return __a / __b; }
__GA_SMALL1(__hneg, __hneg2, -__x) __GA_SMALL1(__habs, __habs2, fabs(__x))
__GA_SMALL2(__hmax, __hmax2, __x == __y && signbit(__x) ? __y : __x == __y ? __x : fmax(__x, __y))
__GA_SMALL2(__hmin, __hmin2, __x == __y && signbit(__x) ? __x : __x == __y ? __y : fmin(__x, __y))
__GA_SMALL2(__hmax_nan, __hmax2_nan, isnan(__x) || isnan(__y) ? __x + __y : (float)__hmax(__a, __b))
__GA_SMALL2(__hmin_nan, __hmin2_nan, isnan(__x) || isnan(__y) ? __x + __y : (float)__hmin(__a, __b))
__GA_SMALL3(__hfma, __hfma2, __fused) __GA_SMALL3(__hfma_sat, __hfma2_sat, __saturatef(__fused))
__GA_SMALL3(__hfma_relu, __hfma2_relu, __fused < 0 ? 0 : __fused)
inline __P __hcmadd(__P __a, __P __b, __P __c) {
  return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
          __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

#define __GA_SMALL_TEST(name, result) \
  inline bool __h##name(__S __a, __S __b) { const float __x = __a, __y = __b; return result; } \
  inline bool __hb##name##2(__P __a, __P __b) { return __h##name(__a.x, __b.x) && __h##name(__a.y, __b.y); } \
  inline __P __h##name##2(__P __a, __P __b) { \
    return {(float)__h##name(__a.x, __b.x), (float)__h##name(__a.y, __b.y)}; \
  } \
  inline unsigned __h##name##2_mask(__P __a, __P __b) { \
    return 0xffffu * __h##name(__a.x, __b.x) | 0xffff0000u * __h##name(__a.y, __b.y); \
  }
#define __GA_SMALL_ORDER(name, op, opposite) \
  __GA_SMALL_TEST(name, __x op __y) __GA_SMALL_TEST(name##u, !(opposite))
__GA_SMALL_ORDER(eq, ==, __x < __y || __x > __y)
__GA_SMALL_ORDER(lt, <, __x >= __y) __GA_SMALL_ORDER(le, <=, __x > __y)
__GA_SMALL_ORDER(gt, >, __x <= __y) __GA_SMALL_ORDER(ge, >=, __x < __y)
__GA_SMALL_TEST(ne, __x < __y || __x > __y) __GA_SMALL_TEST(neu, __x != __y)
inline bool __hisnan(__S __a) { return isnan((float)__a); }
inline __P __hisnan2(__P __a) { return {(float)__hisnan(__a.x), (float)__hisnan(__a.y)}; }
inline int __hisinf(__S __a) { return isinf((float)__a) ? __ga_sign((float)__a) : 0; }

#define __GA_SMALL_MATH(name) __GA_SMALL1(h##name, h2##name, name(__x))
__GA_SMALL_MATH(ceil) __GA_SMALL_MATH(cos) __GA_SMALL_MATH(exp) __GA_SMALL_MATH(exp10)
__GA_SMALL_MATH(exp2) __GA_SMALL_MATH(floor) __GA_SMALL_MATH(log) __GA_SMALL_MATH(log10)
__GA_SMALL_MATH(log2) __GA_SMALL_MATH(rint) __GA_SMALL_MATH(rsqrt) __GA_SMALL_MATH(sin)
__GA_SMALL_MATH(sqrt) __GA_SMALL_MATH(tanh) __GA_SMALL_MATH(trunc)
__GA_SMALL1(hrcp, h2rcp, 1 / __x) __GA_SMALL1(htanh_approx, h2tanh_approx, tanh(__x))
