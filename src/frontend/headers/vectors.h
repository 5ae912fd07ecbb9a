// The vector types, aligned as CUDA aligns them.
#pragma once

__GA_BEGIN

#define __GA_VECTOR3(name, T) \
  struct name##3 { T x, y, z; };
#define __GA_CUDA_VECTORS(name, T) \
  struct name##1 { T x; }; \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T __x) { return {__x}; } \
  inline name##2 make_##name##2(T __x, T __y) { return {__x, __y}; } \
  inline name##3 make_##name##3(T __x, T __y, T __z) { return {__x, __y, __z}; } \
  inline name##4 make_##name##4(T __x, T __y, T __z, T __w) { return {__x, __y, __z, __w}; }
#define __GA_ALL_VECTORS(name, T) __GA_VECTOR3(name, T) __GA_CUDA_VECTORS(name, T)

__GA_ALL_VECTORS(char, signed char) __GA_ALL_VECTORS(uchar, unsigned char)
__GA_ALL_VECTORS(short, short) __GA_ALL_VECTORS(ushort, unsigned short)
__GA_ALL_VECTORS(int, int) __GA_CUDA_VECTORS(uint, unsigned)
__GA_ALL_VECTORS(long, long) __GA_ALL_VECTORS(ulong, unsigned long)
__GA_ALL_VECTORS(longlong, long long) __GA_ALL_VECTORS(ulonglong, unsigned long long)
__GA_ALL_VECTORS(float, float) __GA_ALL_VECTORS(double, double)

// CUDA 13's names for the widest.
#define __GA_WIDE_VECTOR(name, T, bytes) \
  struct __align__(bytes) name##4_##bytes##a { T x, y, z, w; }; \
  inline name##4_##bytes##a make_##name##4_##bytes##a(T __x, T __y, T __z, T __w) { \
    return {__x, __y, __z, __w}; \
  }
#define __GA_WIDE_VECTORS(name, T) __GA_WIDE_VECTOR(name, T, 16) __GA_WIDE_VECTOR(name, T, 32)
__GA_WIDE_VECTORS(long, long) __GA_WIDE_VECTORS(ulong, unsigned long)
__GA_WIDE_VECTORS(longlong, long long) __GA_WIDE_VECTORS(ulonglong, unsigned long long)
__GA_WIDE_VECTORS(double, double)

__GA_END
