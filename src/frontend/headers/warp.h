// Shuffles, votes, matches and reductions within a warp.
#pragma once

__GA_BEGIN

inline unsigned __ga_thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
inline unsigned __ga_lane() { return __ga_thread_rank() % 32; }

inline void __syncwarp(unsigned __mask = ~0u) { __ga_sync_warp(__mask); }
inline unsigned __activemask() { return __ga_active_mask(); }
inline unsigned __ballot_sync(unsigned __mask, int __p) { return __ga_ballot(__mask, __p != 0); }
inline int __any_sync(unsigned __mask, int __p) { return __ga_ballot(__mask, __p != 0) != 0; }
inline int __all_sync(unsigned __mask, int __p) { return __ga_ballot(__mask, __p == 0) == 0; }
inline int __uni_sync(unsigned __mask, int __p) {
  return __all_sync(__mask, __p) | !__any_sync(__mask, __p);
}

// Recursion leaves no loop around a shuffle.
template <int __count>
void __ga_shuffle_words(unsigned __mask, unsigned *__words, unsigned __lane) {
  *__words = __ga_shuffle(__mask, *__words, __lane);
  if constexpr (__count > 1) __ga_shuffle_words<__count - 1>(__mask, __words + 1, __lane);
}

template <class __T>
__T __ga_from_lane(unsigned __mask, __T __value, unsigned __lane) {
  unsigned __words[(sizeof(__T) + 3) / 4] = {};
  __builtin_memcpy(__words, &__value, sizeof(__T));
  __ga_shuffle_words<sizeof __words / 4>(__mask, __words, __lane);
  __builtin_memcpy((void *)&__value, __words, sizeof(__T));
  return __value;
}

// The lane that each kind of shuffle reads, in groups of `width`.
inline unsigned __ga_lane_at(unsigned __index, unsigned __width) {
  return (__ga_lane() & -__width) | (__index & (__width - 1));
}
inline unsigned __ga_lane_up(unsigned __by, unsigned __width) {
  const unsigned __own = __ga_lane();
  return (__own & (__width - 1)) >= __by % 32 ? __own - __by % 32 : __own;
}
inline unsigned __ga_lane_down(unsigned __by, unsigned __width) {
  const unsigned __own = __ga_lane();
  return (__own & (__width - 1)) + __by % 32 < __width ? __own + __by % 32 : __own;
}
inline unsigned __ga_lane_xor(unsigned __bits, unsigned __width) {
  const unsigned __own = __ga_lane();
  const unsigned __other = __own ^ __bits % 32;
  return __width == 32 || __other <= (__own | (__width - 1)) ? __other : __own;
}

#define __GA_SHUFFLE(T, name, lane) \
  inline T name(unsigned __mask, T __value, int __by, int __width = 32) { \
    return __ga_from_lane(__mask, __value, lane(__by, __width)); \
  }
#define __GA_SHUFFLES(T) \
  __GA_SHUFFLE(T, __shfl_sync, __ga_lane_at) __GA_SHUFFLE(T, __shfl_up_sync, __ga_lane_up) \
  __GA_SHUFFLE(T, __shfl_down_sync, __ga_lane_down) __GA_SHUFFLE(T, __shfl_xor_sync, __ga_lane_xor)
__GA_SHUFFLES(int) __GA_SHUFFLES(unsigned) __GA_SHUFFLES(long) __GA_SHUFFLES(unsigned long)
__GA_SHUFFLES(long long) __GA_SHUFFLES(unsigned long long) __GA_SHUFFLES(float)
__GA_SHUFFLES(double)

// Values match if their bits do.
template <class __T>
bool __ga_same_bits(__T __a, __T __b) {
  if constexpr (sizeof(__T) == 8)
    return __builtin_bit_cast(long, __a) == __builtin_bit_cast(long, __b);
  else
    return __builtin_bit_cast(int, +__a) == __builtin_bit_cast(int, +__b);
}

template <class __T>
unsigned __match_any_sync(unsigned __mask, __T __value) {
  unsigned __same = 0;
  for (unsigned __lane = 0; __lane < 32; ++__lane)
    __same |= unsigned(__ga_same_bits(__ga_from_lane(__mask, __value, __lane), __value)) << __lane;
  return __same & __ga_ballot(__mask, 1);
}

template <class __T>
unsigned __match_all_sync(unsigned __mask, __T __value, int *__all) {
  const unsigned __first = __builtin_ctz(__ga_ballot(__mask, 1));
  *__all = __all_sync(__mask, __ga_same_bits(__ga_from_lane(__mask, __value, __first), __value));
  return *__all ? __mask : 0;
}

// The inclusive scan over any set of lanes. Each step doubles how far back a lane has looked.
template <class __T, class __Op>
__T __ga_scan_lanes(unsigned __mask, __T __value, __Op __op) {
  const unsigned __own = __ga_lane();
  const unsigned __before = __ga_ballot(__mask, 1) & ((1u << __own) - 1);
  int __back = __before ? 31 - __builtin_clz(__before) : -1;
  for (int __step = 0; __step < 5; ++__step) {
    const unsigned __from = __back < 0 ? __own : __back;
    const __T __other = __ga_from_lane(__mask, __value, __from);
    if (__back >= 0) __value = __op(__other, __value);
    __back = __ga_from_lane(__mask, __back, __from);
  }
  return __value;
}

template <class __T, class __Op>
__T __ga_reduce_lanes(unsigned __mask, __T __value, __Op __op) {
  const unsigned __last = 31 - __builtin_clz(__ga_ballot(__mask, 1));
  return __ga_from_lane(__mask, __ga_scan_lanes(__mask, __value, __op), __last);
}

#define __GA_REDUCE(name, T, result) \
  struct __ga_##name##_##T { \
    T operator()(T __a, T __b) const { return result; } \
  }; \
  template <class __Op = __ga_##name##_##T> \
  T __reduce_##name##_sync(unsigned __mask, T __value) { \
    return __ga_reduce_lanes(__mask, __value, __Op()); \
  }
#define __GA_REDUCTIONS(T) \
  __GA_REDUCE(add, T, unsigned(__a) + __b) __GA_REDUCE(min, T, __a < __b ? __a : __b) \
  __GA_REDUCE(max, T, __a > __b ? __a : __b)
__GA_REDUCTIONS(int) __GA_REDUCTIONS(unsigned)
__GA_REDUCE(and, unsigned, __a & __b) __GA_REDUCE(or, unsigned, __a | __b)
__GA_REDUCE(xor, unsigned, __a ^ __b)

__GA_END
