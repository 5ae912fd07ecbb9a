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

inline __S __GA_NAMED(__float2, _rn)(float __v) { return __v; }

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

#define __GA_SMALL_OPERATOR(op) \
  inline __S operator op(const __S &__a, const __S &__b) { return (float)__a op (float)__b; } \
  inline __P operator op(const __P &__a, const __P &__b) { return {__a.x op __b.x, __a.y op __b.y}; } \
  inline __S &operator op##=(__S &__a, const __S &__b) { return __a = __a op __b; } \
  inline __P &operator op##=(__P &__a, const __P &__b) { return __a = __a op __b; }
__GA_SMALL_OPERATOR(+) __GA_SMALL_OPERATOR(-) __GA_SMALL_OPERATOR(*) __GA_SMALL_OPERATOR(/)

#define __GA_SMALL_COMPARISON(op) \
  inline bool operator op(const __S &__a, const __S &__b) { return (float)__a op (float)__b; } \
  inline bool operator op(const __P &__a, const __P &__b) { return __a.x op __b.x && __a.y op __b.y; }
__GA_SMALL_COMPARISON(==) __GA_SMALL_COMPARISON(!=) __GA_SMALL_COMPARISON(<)
__GA_SMALL_COMPARISON(<=) __GA_SMALL_COMPARISON(>) __GA_SMALL_COMPARISON(>=)

#define __GA_SMALL_STEP(T, op, step) \
  inline T &operator op(T &__a) { return __a += step; } \
  inline T operator op(T &__a, int) { const T __old = __a; __a += step; return __old; }
inline __S operator+(const __S &__a) { return __a; }
inline __P operator+(const __P &__a) { return __a; }
inline __S operator-(const __S &__a) { return __GA_NAMED(__ushort_as_, )(__a.__x ^ 0x8000); }
inline __P operator-(const __P &__a) { return {-__a.x, -__a.y}; }
__GA_SMALL_STEP(__S, ++, __S(1.f)) __GA_SMALL_STEP(__S, --, __S(-1.f))
__GA_SMALL_STEP(__P, ++, __P(1.f, 1.f)) __GA_SMALL_STEP(__P, --, __P(-1.f, -1.f))

// These three come only with a source that seems to name them.
#ifdef __GA_SMALL_FUNCTIONS
#include <gpuarray/small_float_functions.h>
#endif

#ifdef __GA_SHUFFLES
__GA_SHUFFLES(__S) __GA_SHUFFLES(__P)
#endif

#ifdef __GA_SCOPES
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
#endif

__GA_END

#undef __S
#undef __P
#undef __GA_SMALL
#undef __GA_CUDA_PAIR
#undef __GA_NAMED
#undef __GA_RAW
#undef __GA_WIDENED
#undef __GA_NEAREST
