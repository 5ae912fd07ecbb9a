// A float of 16 bits and its pair, included once for each such type. Arithmetic is done in float,
// which has so many more bits that rounding twice does no harm. Anything wider is rounded to odd on
// its way through float, for the same end.
__GA_BEGIN

struct __align__(2) __GA_RAW(_raw) { unsigned short x; };
struct __align__(4) __GA_RAW(2_raw) { unsigned short x, y; };

struct __align__(2) __GA_SMALL {
  unsigned short __x;

  __GA_SMALL() = default;
  constexpr __GA_SMALL(const __GA_RAW(_raw) &__raw) : __x(__raw.x) {}
  __GA_SMALL(float __v) : __x(__GA_NEAREST(__v)) {}
  __GA_SMALL(double __v) : __GA_SMALL(__ga_narrowed(__ga_to_odd, __v)) {}
  template <class __I, class = typename __ga_only_if<__ga_is<__I>::__integer, void>::__type>
  __GA_SMALL(__I __n) : __GA_SMALL(__ga_from_integer<float>(__ga_to_odd, +__n)) {}
  template <class __Other, class = decltype(__Other::__x), class = decltype(+__Other())>
  explicit __GA_SMALL(__Other __v) : __GA_SMALL((float)__v) {}

  operator float() const { return __GA_WIDENED(__x); }
  operator __GA_RAW(_raw)() const { return {__x}; }
};

struct __align__(4) __GA_CUDA_PAIR {
  __GA_SMALL x, y;

  __GA_CUDA_PAIR() = default;
  constexpr __GA_CUDA_PAIR(const __GA_SMALL &__x, const __GA_SMALL &__y) : x(__x), y(__y) {}
  __GA_CUDA_PAIR(const __GA_RAW(2_raw) &__raw) { x.__x = __raw.x, y.__x = __raw.y; }
  operator __GA_RAW(2_raw)() const { return {x.__x, y.__x}; }
};

#define __S __GA_SMALL
#define __P __GA_CUDA_PAIR

inline __S __GA_NAMED(__ushort_as_, )(unsigned short __bits) { return __GA_RAW(_raw){__bits}; }
inline __S __GA_NAMED(__short_as_, )(short __bits) { return __GA_NAMED(__ushort_as_, )(__bits); }
inline unsigned short __GA_NAMED(__, _as_ushort)(__S __a) { return __a.__x; }
inline short __GA_NAMED(__, _as_short)(__S __a) { return __a.__x; }
inline float __GA_NAMED(__, 2float)(__S __a) { return __a; }
inline __S __GA_NAMED(__float2, )(float __v) { return __v; }
inline __S __GA_NAMED(__double2, )(double __v) { return __v; }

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
  inline __S __GA_NAMED(__float2, _##mode)(float __v) { \
    return __ga_##mode == __ga_rn ? __S(__v) : __GA_NAMED(__ga_rounded_, )(__ga_##mode, __v); \
  } \
  __GA_SMALL_INTEGER(mode, whole, short, short) __GA_SMALL_INTEGER(mode, whole, ushort, unsigned short) \
  __GA_SMALL_INTEGER(mode, whole, int, int) __GA_SMALL_INTEGER(mode, whole, uint, unsigned) \
  __GA_SMALL_INTEGER(mode, whole, ll, long long) __GA_SMALL_INTEGER(mode, whole, ull, unsigned long long)
__GA_ROUNDINGS(__GA_SMALL_CONVERSIONS, )

inline __P __GA_NAMED(make_, 2)(__S __a, __S __b) { return {__a, __b}; }
inline __P __GA_NAMED(__halves2, 2)(__S __a, __S __b) { return {__a, __b}; }
#define __GA_BOTH(name) __GA_NAMED(name, 2)
#define __GA_SPREAD(name) __GA_BOTH(name)
inline __P __GA_SPREAD(__GA_NAMED(__, 2))(__S __a) { return {__a, __a}; }
inline __P __GA_NAMED(__float2, 2_rn)(float __v) { return {__v, __v}; }
inline __P __GA_NAMED(__floats2, 2_rn)(float __a, float __b) { return {__a, __b}; }
inline __P __GA_NAMED(__float22, 2_rn)(float2 __v) { return {__v.x, __v.y}; }
inline float2 __GA_NAMED(__, 22float2)(__P __a) { return {__a.x, __a.y}; }
inline float __low2float(__P __a) { return __a.x; }
inline float __high2float(__P __a) { return __a.y; }
inline __S __GA_NAMED(__low2, )(__P __a) { return __a.x; }
inline __S __GA_NAMED(__high2, )(__P __a) { return __a.y; }
inline __P __GA_NAMED(__low2, 2)(__P __a) { return {__a.x, __a.x}; }
inline __P __GA_NAMED(__high2, 2)(__P __a) { return {__a.y, __a.y}; }
inline __P __GA_NAMED(__lows2, 2)(__P __a, __P __b) { return {__a.x, __b.x}; }
inline __P __GA_NAMED(__highs2, 2)(__P __a, __P __b) { return {__a.y, __b.y}; }
inline __P __lowhigh2highlow(__P __a) { return {__a.y, __a.x}; }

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
#define __GA_SMALL_OPERATOR(op, name) \
  __GA_SMALL2(name, name##2, __x op __y) __GA_SMALL2(name##_rn, name##2_rn, __x op __y) \
  __GA_SMALL2(name##_sat, name##2_sat, __saturatef(__x op __y)) \
  inline __S operator op(const __S &__a, const __S &__b) { return name(__a, __b); } \
  inline __P operator op(const __P &__a, const __P &__b) { return name##2(__a, __b); } \
  inline __S &operator op##=(__S &__a, const __S &__b) { return __a = __a op __b; } \
  inline __P &operator op##=(__P &__a, const __P &__b) { return __a = __a op __b; }
__GA_SMALL_OPERATOR(+, __hadd) __GA_SMALL_OPERATOR(-, __hsub)
__GA_SMALL_OPERATOR(*, __hmul) __GA_SMALL_OPERATOR(/, __hdiv)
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

#define __GA_SMALL_STEP(T, op, step) \
  inline T &operator op(T &__a) { return __a += step; } \
  inline T operator op(T &__a, int) { const T __old = __a; __a += step; return __old; }
inline __S operator+(const __S &__a) { return __a; }
inline __P operator+(const __P &__a) { return __a; }
inline __S operator-(const __S &__a) { return __hneg(__a); }
inline __P operator-(const __P &__a) { return __hneg2(__a); }
__GA_SMALL_STEP(__S, ++, __S(1.f)) __GA_SMALL_STEP(__S, --, __S(-1.f))
__GA_SMALL_STEP(__P, ++, __P(1.f, 1.f)) __GA_SMALL_STEP(__P, --, __P(-1.f, -1.f))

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
  __GA_SMALL_TEST(name, __x op __y) __GA_SMALL_TEST(name##u, !(opposite)) \
  inline bool operator op(const __S &__a, const __S &__b) { return __h##name(__a, __b); } \
  inline bool operator op(const __P &__a, const __P &__b) { return __hb##name##2(__a, __b); }
__GA_SMALL_ORDER(eq, ==, __x < __y || __x > __y)
__GA_SMALL_ORDER(lt, <, __x >= __y) __GA_SMALL_ORDER(le, <=, __x > __y)
__GA_SMALL_ORDER(gt, >, __x <= __y) __GA_SMALL_ORDER(ge, >=, __x < __y)
__GA_SMALL_TEST(ne, __x < __y || __x > __y) __GA_SMALL_TEST(neu, __x != __y)
inline bool operator!=(const __S &__a, const __S &__b) { return __hneu(__a, __b); }
inline bool operator!=(const __P &__a, const __P &__b) { return __hbneu2(__a, __b); }
inline bool __hisnan(__S __a) { return isnan((float)__a); }
inline __P __hisnan2(__P __a) { return {(float)__hisnan(__a.x), (float)__hisnan(__a.y)}; }
inline int __hisinf(__S __a) { return isinf((float)__a) ? __ga_sign((float)__a) : 0; }

#define __GA_SMALL_MATH(name) __GA_SMALL1(h##name, h2##name, name(__x))
__GA_SMALL_MATH(ceil) __GA_SMALL_MATH(cos) __GA_SMALL_MATH(exp) __GA_SMALL_MATH(exp10)
__GA_SMALL_MATH(exp2) __GA_SMALL_MATH(floor) __GA_SMALL_MATH(log) __GA_SMALL_MATH(log10)
__GA_SMALL_MATH(log2) __GA_SMALL_MATH(rint) __GA_SMALL_MATH(rsqrt) __GA_SMALL_MATH(sin)
__GA_SMALL_MATH(sqrt) __GA_SMALL_MATH(tanh) __GA_SMALL_MATH(trunc)
__GA_SMALL1(hrcp, h2rcp, 1 / __x) __GA_SMALL1(htanh_approx, h2tanh_approx, tanh(__x))

__GA_SHUFFLES(__S) __GA_SHUFFLES(__P)

inline __S atomicAdd(__S *__at, __S __v) {
  return __GA_NAMED(__ushort_as_, )(__ga_update_short(__at, [=](unsigned short __old) {
    return (__GA_NAMED(__ushort_as_, )(__old) + __v).__x;
  }));
}
inline __P atomicAdd(__P *__at, __P __v) {
  return __builtin_bit_cast(__P, __ga_update_word((unsigned *)__at, [=](unsigned __old) {
    return __builtin_bit_cast(unsigned, __builtin_bit_cast(__P, __old) + __v);
  }));
}

__GA_END

#undef __S
#undef __P
#undef __GA_SMALL
#undef __GA_CUDA_PAIR
#undef __GA_NAMED
#undef __GA_RAW
#undef __GA_WIDENED
#undef __GA_NEAREST
