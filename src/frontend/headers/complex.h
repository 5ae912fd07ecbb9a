// <cuComplex.h>.
#pragma once

#include <gpuarray/math_functions.h>
#include <gpuarray/vectors.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

__GA_BEGIN

#define __GA_COMPLEX(C, T, f) \
  inline C make_##C(T __x, T __y) { return {__x, __y}; } \
  inline T cuCreal##f(C __a) { return __a.x; } \
  inline T cuCimag##f(C __a) { return __a.y; } \
  inline T cuCabs##f(C __a) { return hypot(__a.x, __a.y); } \
  inline C cuConj##f(C __a) { return {__a.x, -__a.y}; } \
  inline C cuCadd##f(C __a, C __b) { return {__a.x + __b.x, __a.y + __b.y}; } \
  inline C cuCsub##f(C __a, C __b) { return {__a.x - __b.x, __a.y - __b.y}; } \
  inline C cuCmul##f(C __a, C __b) { \
    return {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x}; \
  } \
  inline C cuCfma##f(C __a, C __b, C __c) { return cuCadd##f(cuCmul##f(__a, __b), __c); } \
  inline C cuCdiv##f(C __a, C __b) { \
    const T __scale = fabs(__b.x) + fabs(__b.y), __x = __b.x / __scale, __y = __b.y / __scale; \
    const C __product = cuCmul##f({__a.x / __scale, __a.y / __scale}, {__x, -__y}); \
    return {__product.x / (__x * __x + __y * __y), __product.y / (__x * __x + __y * __y)}; \
  }
__GA_COMPLEX(cuFloatComplex, float, f)
__GA_COMPLEX(cuDoubleComplex, double, )
inline cuComplex make_cuComplex(float __x, float __y) { return {__x, __y}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuComplex __a) { return {__a.x, __a.y}; }
inline cuComplex cuComplexDoubleToFloat(cuDoubleComplex __a) { return {(float)__a.x, (float)__a.y}; }

__GA_END
