// The atomic functions. Those for halves are with their types.
#pragma once

__GA_BEGIN

#define __GA_FETCH(name, builtin, T) \
  inline T name(T *__at, T __v) { return builtin(__at, __v, __ATOMIC_RELAXED); }
#define __GA_INTEGER_ATOMICS(T) \
  __GA_FETCH(atomicAdd, __atomic_fetch_add, T) __GA_FETCH(atomicSub, __atomic_fetch_sub, T) \
  __GA_FETCH(atomicMin, __atomic_fetch_min, T) __GA_FETCH(atomicMax, __atomic_fetch_max, T) \
  __GA_FETCH(atomicAnd, __atomic_fetch_and, T) __GA_FETCH(atomicOr, __atomic_fetch_or, T) \
  __GA_FETCH(atomicXor, __atomic_fetch_xor, T) __GA_FETCH(atomicExch, __atomic_exchange_n, T) \
  inline T atomicCAS(T *__at, T __expected, T __v) { \
    __atomic_compare_exchange_n(__at, &__expected, __v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return __expected; \
  }
__GA_INTEGER_ATOMICS(int) __GA_INTEGER_ATOMICS(unsigned) __GA_INTEGER_ATOMICS(long long)
__GA_INTEGER_ATOMICS(unsigned long long) __GA_INTEGER_ATOMICS(unsigned long)
__GA_FETCH(atomicAdd, __atomic_fetch_add, float) __GA_FETCH(atomicAdd, __atomic_fetch_add, double)

inline float atomicExch(float *__at, float __v) {
  return __builtin_bit_cast(float, atomicExch((int *)__at, __builtin_bit_cast(int, __v)));
}

// Replaces a word by what `change` makes of it, and gives the old one.
template <class __Change>
unsigned __ga_update_word(unsigned *__at, __Change __change) {
  for (unsigned __old = *(volatile unsigned *)__at;;) {
    const unsigned __seen = atomicCAS(__at, __old, __change(__old));
    if (__seen == __old) return __old;
    __old = __seen;
  }
}

// The same for 16 bits, through the aligned word that holds them.
template <class __Change>
unsigned short __ga_update_short(void *__at, __Change __change) {
  const unsigned __shift = ((size_t)__at & 2) * 8;
  return __ga_update_word((unsigned *)((char *)__at - __shift / 8), [=](unsigned __word) {
    const unsigned __bits = (unsigned short)__change((unsigned short)(__word >> __shift));
    return (__word & ~(0xffffu << __shift)) | __bits << __shift;
  }) >> __shift;
}

inline unsigned atomicInc(unsigned *__at, unsigned __most) {
  return __ga_update_word(__at, [=](unsigned __old) { return __old >= __most ? 0 : __old + 1; });
}
inline unsigned atomicDec(unsigned *__at, unsigned __most) {
  return __ga_update_word(__at, [=](unsigned __old) { return __old - 1 >= __most ? __most : __old - 1; });
}
inline unsigned short atomicCAS(unsigned short *__at, unsigned short __expected, unsigned short __v) {
  return __ga_update_short(__at, [=](unsigned short __old) { return __old == __expected ? __v : __old; });
}

#define __GA_SCOPE(name, scoped) \
  template <class __T, class... __Values> \
  __T scoped(__T *__at, __Values... __values) { return name(__at, __values...); }
#define __GA_SCOPES(name) __GA_SCOPE(name, name##_block) __GA_SCOPE(name, name##_system)
__GA_SCOPES(atomicAdd) __GA_SCOPES(atomicSub) __GA_SCOPES(atomicMin) __GA_SCOPES(atomicMax)
__GA_SCOPES(atomicAnd) __GA_SCOPES(atomicOr) __GA_SCOPES(atomicXor) __GA_SCOPES(atomicExch)
__GA_SCOPES(atomicCAS) __GA_SCOPES(atomicInc) __GA_SCOPES(atomicDec)

__GA_END
