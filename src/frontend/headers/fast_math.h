// The math functions that a GPU computes quickly, and less exactly.
#pragma once

#include <gpuarray/math_overloads.h>

__GA_BEGIN

#ifdef __GA_FAST_PRIMITIVES
#define __GA_FAST(name) __ga_fast_##name
inline float rsqrtf(float __x) { return __ga_rsqrtf(__x); }
inline float __fdividef(float __x, float __y) { return __ga_fast_divf(__x, __y); }
#else
#define __GA_FAST(name) __ga_##name
inline float rsqrtf(float __x) { return 1 / __builtin_sqrtf(__x); }
inline float __fdividef(float __x, float __y) { return __x / __y; }
#endif
inline float rsqrt(float __x) { return rsqrtf(__x); }
inline double rsqrt(double __x) { return 1 / __builtin_sqrt(__x); }
__GA_PROMOTE1(rsqrt, double)
inline float fdividef(float __x, float __y) { return __x / __y; }
inline float __expf(float __x) { return __GA_FAST(expf)(__x); }
inline float __logf(float __x) { return __GA_FAST(logf)(__x); }
inline float __log2f(float __x) { return __GA_FAST(log2f)(__x); }
inline float __sinf(float __x) { return __GA_FAST(sinf)(__x); }
inline float __cosf(float __x) { return __GA_FAST(cosf)(__x); }
inline float __exp10f(float __x) { return __ga_exp10f(__x); }
inline float __log10f(float __x) { return __ga_log10f(__x); }
inline float __tanf(float __x) { return __ga_tanf(__x); }
inline float __tanhf(float __x) { return __ga_tanhf(__x); }
inline float __powf(float __x, float __y) { return __ga_exp2f(__y * __log2f(__x)); }
inline void __sincosf(float __x, float *__sin, float *__cos) { *__sin = __sinf(__x), *__cos = __cosf(__x); }
inline float __saturatef(float __x) { return __x > 0 ? (__x < 1 ? __x : 1) : 0; }

__GA_END
