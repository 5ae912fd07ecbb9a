// The integer intrinsics, and the bits of floats.
#pragma once

__GA_BEGIN

#define __GA_BITS(name, To, From) \
  inline To name(From __x) { return __builtin_bit_cast(To, __x); }
__GA_BITS(__float_as_int, int, float) __GA_BITS(__float_as_uint, unsigned, float)
__GA_BITS(__int_as_float, float, int) __GA_BITS(__uint_as_float, float, unsigned)
__GA_BITS(__double_as_longlong, long long, double) __GA_BITS(__longlong_as_double, double, long long)
inline int __double2hiint(double __x) { return __double_as_longlong(__x) >> 32; }
inline int __double2loint(double __x) { return __double_as_longlong(__x); }
inline unsigned long long __ga_joined(unsigned __high, unsigned __low) {
  return (unsigned long long)__high << 32 | __low;
}
inline double __hiloint2double(int __high, int __low) {
  return __longlong_as_double(__ga_joined(__high, __low));
}

inline int __popc(unsigned __x) { return __builtin_popcount(__x); }
inline int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
inline int __clz(int __x) { return __x ? __builtin_clz(__x) : 32; }
inline int __clzll(long long __x) { return __x ? __builtin_clzll(__x) : 64; }
inline int __ffs(int __x) { return __x ? __builtin_ctz(__x) + 1 : 0; }
inline int __ffsll(long long __x) { return __x ? __builtin_ctzll(__x) + 1 : 0; }
inline unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
inline unsigned long long __brevll(unsigned long long __x) { return __builtin_bitreverse64(__x); }

// The place of the set bit that is `offset` such bits from `base`, which counts as the first.
inline unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  if (__offset == 0) return __mask >> __base & 1 ? __base : ~0u;
  const int __step = __offset > 0 ? 1 : -1;
  for (unsigned __at = __base; __at < 32; __at += __step)
    if (__mask >> __at & 1 && (__offset -= __step) == 0) return __at;
  return ~0u;
}

inline unsigned __byte_perm(unsigned __x, unsigned __y, unsigned __choice) {
  unsigned __bytes = 0;
  for (int __i = 0; __i < 4; ++__i)
    __bytes |= (__ga_joined(__y, __x) >> 8 * (__choice >> 4 * __i & 7) & 0xff) << 8 * __i;
  return __bytes;
}

#define __GA_FUNNEL(suffix, count) \
  inline unsigned __funnelshift_l##suffix(unsigned __low, unsigned __high, unsigned __by) { \
    return __ga_joined(__high, __low) << (count) >> 32; \
  } \
  inline unsigned __funnelshift_r##suffix(unsigned __low, unsigned __high, unsigned __by) { \
    return __ga_joined(__high, __low) >> (count); \
  }
__GA_FUNNEL(, __by % 32) __GA_FUNNEL(c, __by < 32 ? __by : 32)

inline unsigned __umul24(unsigned __x, unsigned __y) { return (__x & 0xffffff) * (__y & 0xffffff); }
inline int __mul24(int __x, int __y) {
  return unsigned(int(unsigned(__x) << 8) >> 8) * unsigned(int(unsigned(__y) << 8) >> 8);
}
inline int __mulhi(int __x, int __y) { return (long long)__x * __y >> 32; }
inline unsigned __umulhi(unsigned __x, unsigned __y) { return (unsigned long long)__x * __y >> 32; }
inline unsigned long long __umul64hi(unsigned long long __x, unsigned long long __y) {
  const unsigned long long __xl = (unsigned)__x, __xh = __x >> 32, __yl = (unsigned)__y, __yh = __y >> 32;
  const unsigned long long __middle = __xh * __yl + (__xl * __yl >> 32);
  return __xh * __yh + (__middle >> 32) + ((__xl * __yh + (unsigned)__middle) >> 32);
}
inline long long __mul64hi(long long __x, long long __y) {
  return __umul64hi(__x, __y) - (__x < 0 ? __y : 0) - (__y < 0 ? __x : 0);
}
inline int __hadd(int __x, int __y) { return ((long long)__x + __y) >> 1; }
inline int __rhadd(int __x, int __y) { return ((long long)__x + __y + 1) >> 1; }
inline unsigned __uhadd(unsigned __x, unsigned __y) { return ((long long)__x + __y) >> 1; }
inline unsigned __urhadd(unsigned __x, unsigned __y) { return ((long long)__x + __y + 1) >> 1; }
inline unsigned __sad(int __x, int __y, unsigned __sum) {
  return __sum + (__x > __y ? (unsigned)__x - __y : (unsigned)__y - __x);
}
inline unsigned __usad(unsigned __x, unsigned __y, unsigned __sum) {
  return __sum + (__x > __y ? __x - __y : __y - __x);
}

__GA_END
