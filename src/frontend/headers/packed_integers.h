// The intrinsics that treat a word as two shorts or four bytes.
#pragma once

#include <gpuarray/vectors.h>

__GA_BEGIN

template <class __T>
int __ga_part(unsigned __word, int __index) { return (__T)(__word >> 8 * sizeof(__T) * __index); }

template <class __T>
int __ga_clamped(int __x) {
  constexpr int __count = 1 << 8 * sizeof(__T), __least = (__T)-1 < 0 ? -__count / 2 : 0;
  return __x < __least ? __least : __x >= __least + __count ? __least + __count - 1 : __x;
}

// `result` is of the parts __a and __b, as ints. The parts' results are packed, or else added.
#define __GA_PACKED_AS(name, T, packs, result) \
  template <class __T = T> \
  unsigned name(unsigned __x, unsigned __y = 0) { \
    constexpr int __bits = 8 * sizeof(T); \
    unsigned __all = 0; \
    for (int __i = 0; __i < 32 / __bits; ++__i) { \
      const int __a = __ga_part<__T>(__x, __i), __b = __ga_part<__T>(__y, __i); \
      const unsigned __one = result; \
      __all += packs ? __one % (1 << __bits) << __bits * __i : __one; \
    } \
    return __all; \
  }
#define __GA_PACKED(name, sign, packs, result) \
  __GA_PACKED_AS(name##2, sign short, packs, result) __GA_PACKED_AS(name##4, sign char, packs, result)
#define __GA_PACKED_BOTH(name, packs, result) \
  __GA_PACKED(name##s, signed, packs, result) __GA_PACKED(name##u, unsigned, packs, result)
#define __GA_PACKED_ORDER(name, op) \
  __GA_PACKED_BOTH(__vcmp##name, true, -(__a op __b)) __GA_PACKED_BOTH(__vset##name, true, __a op __b)

__GA_PACKED(__vabs, signed, true, __a < 0 ? -__a : __a)
__GA_PACKED(__vabsss, signed, true, __ga_clamped<__T>(__a < 0 ? -__a : __a))
__GA_PACKED(__vneg, signed, true, -__a)
__GA_PACKED(__vnegss, signed, true, __ga_clamped<__T>(-__a))
__GA_PACKED(__vadd, signed, true, __a + __b)
__GA_PACKED(__vaddss, signed, true, __ga_clamped<__T>(__a + __b))
__GA_PACKED(__vaddus, unsigned, true, __ga_clamped<__T>(__a + __b))
__GA_PACKED(__vsub, signed, true, __a - __b)
__GA_PACKED(__vsubss, signed, true, __ga_clamped<__T>(__a - __b))
__GA_PACKED(__vsubus, unsigned, true, __ga_clamped<__T>(__a - __b))
__GA_PACKED(__vhaddu, unsigned, true, (__a + __b) >> 1)
__GA_PACKED_BOTH(__vavg, true, (__a + __b + (__a + __b >= 0)) >> 1)
__GA_PACKED_BOTH(__vmax, true, __a > __b ? __a : __b)
__GA_PACKED_BOTH(__vmin, true, __a < __b ? __a : __b)
__GA_PACKED_BOTH(__vabsdiff, true, __a > __b ? __a - __b : __b - __a)
__GA_PACKED_BOTH(__vsad, false, __a > __b ? __a - __b : __b - __a)
__GA_PACKED(__vcmpeq, unsigned, true, -(__a == __b)) __GA_PACKED(__vseteq, unsigned, true, __a == __b)
__GA_PACKED(__vcmpne, unsigned, true, -(__a != __b)) __GA_PACKED(__vsetne, unsigned, true, __a != __b)
__GA_PACKED_ORDER(lt, <) __GA_PACKED_ORDER(le, <=) __GA_PACKED_ORDER(gt, >) __GA_PACKED_ORDER(ge, >=)

#define __GA_DOT2(name, T, sign, u, first) \
  inline T name(T __x, T __y, T __sum) { \
    for (int __i = 0; __i < 2; ++__i) \
      __sum = (unsigned)__sum + __ga_part<sign short>(__x, __i) * __ga_part<sign char>(__y, first + __i); \
    return __sum; \
  } \
  inline T name(u##short2 __x, u##char4 __y, T __sum) { \
    return name(__builtin_bit_cast(T, __x), __builtin_bit_cast(T, __y), __sum); \
  }
#define __GA_DOTS(T, sign, u) \
  __GA_DOT2(__dp2a_lo, T, sign, u, 0) __GA_DOT2(__dp2a_hi, T, sign, u, 2) \
  inline T __dp4a(T __x, T __y, T __sum) { \
    for (int __i = 0; __i < 4; ++__i) \
      __sum = (unsigned)__sum + __ga_part<sign char>(__x, __i) * __ga_part<sign char>(__y, __i); \
    return __sum; \
  } \
  inline T __dp4a(u##char4 __x, u##char4 __y, T __sum) { \
    return __dp4a(__builtin_bit_cast(T, __x), __builtin_bit_cast(T, __y), __sum); \
  }
__GA_DOTS(int, signed, ) __GA_DOTS(unsigned, unsigned, u)

__GA_END
