// <cuda_bf16.h>.
#pragma once

#include <gpuarray/half.h>

#define __CUDA_BF16_TYPES_EXIST__

__GA_BEGIN
inline float __ga_bfloat16_to_float(unsigned short __bits) { return __builtin_bit_cast(float, (unsigned)__bits << 16); }
inline unsigned short __ga_float_to_bfloat16(float __x) {
  const unsigned __bits = __builtin_bit_cast(unsigned, __x);
  return __x == __x ? (__bits + 0x7fff + (__bits >> 16 & 1)) >> 16 : 0x7fff;
}
__GA_END

#define __GA_SMALL __nv_bfloat16
#define __GA_CUDA_PAIR __nv_bfloat162
#define __GA_NAMED(before, after) before##bfloat16##after
#define __GA_RAW(after) __nv_bfloat16##after
#define __GA_WIDENED __ga_bfloat16_to_float
#define __GA_NEAREST __ga_float_to_bfloat16
#include <gpuarray/small_float.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
