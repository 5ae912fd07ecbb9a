// min, max and abs.
#pragma once

__GA_BEGIN

#define __GA_REAL_EXTREMES(T, f) \
  inline T abs(T __x) { return __builtin_fabs##f(__x); } \
  inline T min(T __x, T __y) { return __builtin_fmin##f(__x, __y); } \
  inline T max(T __x, T __y) { return __builtin_fmax##f(__x, __y); }
__GA_REAL_EXTREMES(float, f) __GA_REAL_EXTREMES(double, )

// The host's C library may declare these again.
extern "C" {
inline int abs(int __x) noexcept { return __x < 0 ? 0u - __x : __x; }
inline long labs(long __x) noexcept { return __x < 0 ? 0ul - __x : __x; }
inline long long llabs(long long __x) noexcept { return labs(__x); }
}
inline long abs(long __x) { return labs(__x); }
inline long long abs(long long __x) { return labs(__x); }

#define __GA_EXTREMES(prefix, R, A, B) \
  inline R prefix##min(A __x, B __y) { return (R)__y < (R)__x ? __y : __x; } \
  inline R prefix##max(A __x, B __y) { return (R)__y > (R)__x ? __y : __x; }
#define __GA_INTEGER_EXTREMES(T) \
  __GA_EXTREMES(, T, T, T) __GA_EXTREMES(, unsigned T, unsigned T, unsigned T) \
  __GA_EXTREMES(, unsigned T, T, unsigned T) __GA_EXTREMES(, unsigned T, unsigned T, T)
__GA_INTEGER_EXTREMES(int) __GA_INTEGER_EXTREMES(long) __GA_INTEGER_EXTREMES(long long)
__GA_EXTREMES(u, unsigned, unsigned, unsigned) __GA_EXTREMES(ll, long long, long long, long long)
__GA_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)

// Any other mix of numbers is compared as arithmetic would convert it.
template <class __A, class __B>
using __ga_mixed = typename __ga_only_if<
    __ga_is<__A>::__number && __ga_is<__B>::__number && !__ga_is<__A, __B>::__same,
    decltype(__A() + __B())>::__type;
template <class __A, class __B, class __R = __ga_mixed<__A, __B>>
__R min(__A __x, __B __y) { return min((__R)__x, (__R)__y); }
template <class __A, class __B, class __R = __ga_mixed<__A, __B>>
__R max(__A __x, __B __y) { return max((__R)__x, (__R)__y); }

__GA_END
