// <cuda_fp16.h>.
#pragma once

#include <gpuarray/rounding_step.h>
#include <gpuarray/vectors.h>

#define __CUDA_FP16_TYPES_EXIST__

#define __GA_SMALL __half
#define __GA_CUDA_PAIR __half2
#define __GA_NAMED(before, after) before##half##after
#define __GA_RAW(after) __half##after
#define __GA_WIDENED __ga_half_to_float
#define __GA_NEAREST __ga_float_to_half
#include <gpuarray/small_float.h>

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
