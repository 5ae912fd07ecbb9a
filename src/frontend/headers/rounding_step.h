// Any rounding takes the nearest result, finds on which side of it the exact one lies, and steps that
// way if its mode says so.
#pragma once

__GA_BEGIN

enum __ga_rounding { __ga_rn, __ga_rz, __ga_ru, __ga_rd, __ga_to_odd };

template <class __T>
int __ga_sign(__T __x) { return (__x > 0) - (__x < 0); }

// `bits` are those of the nearest, as a signed integer. `side` is the sign of exact - nearest.
template <class __Bits>
__Bits __ga_rounded_bits(__ga_rounding __mode, __Bits __bits, int __side) {
  const int __outwards = __bits < 0 ? -__side : __side;
  const bool __steps = __mode == __ga_rz ? __outwards < 0 : __mode == __ga_ru ? __side > 0 :
                       __mode == __ga_rd ? __side < 0 : __mode == __ga_to_odd && __bits % 2 == 0;
  return __steps ? __bits + __outwards : __bits;
}
inline float __ga_rounded(__ga_rounding __mode, float __x, int __side) {
  return __builtin_bit_cast(float, __ga_rounded_bits(__mode, __builtin_bit_cast(int, __x), __side));
}
inline double __ga_rounded(__ga_rounding __mode, double __x, int __side) {
  return __builtin_bit_cast(double, __ga_rounded_bits(__mode, __builtin_bit_cast(long, __x), __side));
}

inline float __ga_narrowed(__ga_rounding __mode, double __x) {
  const float __nearest = __x;
  return __mode == __ga_rn ? __nearest : __ga_rounded(__mode, __nearest, __ga_sign(__x - __nearest));
}

template <class __T, class __I>
__T __ga_from_integer(__ga_rounding __mode, __I __n) {
  const __T __nearest = __n;
  if (__mode == __ga_rn) return __nearest;
  constexpr __T __past = (__T)(1ull << (8 * sizeof(__I) - 1)) * ((__I)-1 > 0 ? 2 : 1);
  const int __side = __nearest >= __past ? -1 : (__n > (__I)__nearest) - (__n < (__I)__nearest);
  return __ga_rounded(__mode, __nearest, __side);
}

__GA_END
