/* The portable kernel dialect in CUDA C++, for NVRTC and for Clang. See docs/dialect.md. */
#ifndef CLUDA_H
#define CLUDA_H

#define KERNEL extern "C" __global__
#define WITHIN_KERNEL __device__
#define GLOBAL_MEM
#define LOCAL_MEM __shared__
#define LOCAL_MEM_ARG
#define local_barrier() __syncthreads()
#define GA_WARP_SIZE 32

#define LID_0 threadIdx.x
#define LID_1 threadIdx.y
#define LID_2 threadIdx.z
#define LDIM_0 blockDim.x
#define LDIM_1 blockDim.y
#define LDIM_2 blockDim.z
#define GID_0 blockIdx.x
#define GID_1 blockIdx.y
#define GID_2 blockIdx.z
#define GDIM_0 gridDim.x
#define GDIM_1 gridDim.y
#define GDIM_2 gridDim.z

#define ga_bool unsigned char
#define ga_byte signed char
#define ga_ubyte unsigned char
#define ga_short short
#define ga_ushort unsigned short
#define ga_int int
#define ga_uint unsigned int
#define ga_long long long
#define ga_ulong unsigned long long
#define ga_float float
#define ga_double double
#define ga_size size_t
#define ga_ssize ptrdiff_t

#define GA_DECL_SHARED_PARAM(type, name)
/* One untyped array, since two declarations of a name with different types would clash. */
#define GA_DECL_SHARED_BODY(type, name)                                                            \
  extern __shared__ __align__(16) unsigned char __ga_shared[];                                     \
  type *name = (type *)__ga_shared;

#ifndef NULL
#define NULL 0
#endif
#define MAXFLOAT 3.4028234663852886e+38f
#define M_E_F ((float)M_E)
#define M_LOG2E_F ((float)M_LOG2E)
#define M_LOG10E_F ((float)M_LOG10E)
#define M_LN2_F ((float)M_LN2)
#define M_LN10_F ((float)M_LN10)
#define M_PI_F ((float)M_PI)
#define M_PI_2_F ((float)M_PI_2)
#define M_PI_4_F ((float)M_PI_4)
#define M_1_PI_F ((float)M_1_PI)
#define M_2_PI_F ((float)M_2_PI)
#define M_2_SQRTPI_F ((float)M_2_SQRTPI)
#define M_SQRT2_F ((float)M_SQRT2)
#define M_SQRT1_2_F ((float)M_SQRT1_2)

#define __GA_FUNCTION __device__ __forceinline__

__GA_FUNCTION ga_size ga_global_id(unsigned int __d) {
  return __d == 0   ? (ga_size)GID_0 * LDIM_0 + LID_0
         : __d == 1 ? (ga_size)GID_1 * LDIM_1 + LID_1
                    : (ga_size)GID_2 * LDIM_2 + LID_2;
}

__GA_FUNCTION ga_size ga_global_size(unsigned int __d) {
  return __d == 0   ? (ga_size)GDIM_0 * LDIM_0
         : __d == 1 ? (ga_size)GDIM_1 * LDIM_1
                    : (ga_size)GDIM_2 * LDIM_2;
}

struct ga_half {
  ga_ushort data;
};

#ifdef __GA_FRONTEND__
__GA_FUNCTION float ga_half2float(ga_half __h) { return __ga_half_to_float(__h.data); }
__GA_FUNCTION ga_half ga_float2half(float __f) { return {__ga_float_to_half(__f)}; }
#else
__GA_FUNCTION float ga_half2float(ga_half __h) {
  float __f;
  asm("cvt.f32.f16 %0, %1;" : "=f"(__f) : "h"(__h.data));
  return __f;
}

__GA_FUNCTION ga_half ga_float2half(float __f) {
  ga_half __h;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(__h.data) : "f"(__f));
  return __h;
}
#endif

/* The global and the local form are the same function. */
#define __GA_ATOMIC(name, type, body)                                                              \
  __GA_FUNCTION type name##g(volatile type *__at, type __v) { body; }                              \
  __GA_FUNCTION type name##l(volatile type *__at, type __v) { return name##g(__at, __v); }
#define __GA_ATOMICS(letter, type, native)                                                         \
  __GA_ATOMIC(atom_add_##letter, type, return atomicAdd((native *)__at, (native)__v))              \
  __GA_ATOMIC(atom_xchg_##letter, type, return atomicExch((native *)__at, (native)__v))

__GA_ATOMICS(i, ga_int, ga_int)
__GA_ATOMICS(I, ga_uint, ga_uint)
__GA_ATOMICS(l, ga_long, ga_ulong)
__GA_ATOMICS(L, ga_ulong, ga_ulong)
__GA_ATOMICS(f, float, float)

__GA_FUNCTION double __ga_add_double(double *__at, double __v) {
#if __CUDA_ARCH__ >= 600
  return atomicAdd(__at, __v);
#else
  ga_ulong __seen = *(ga_ulong *)__at, __old;
  do {
    __old = __seen;
    __seen =
        atomicCAS((ga_ulong *)__at, __old, __double_as_longlong(__longlong_as_double(__old) + __v));
  } while (__seen != __old);
  return __longlong_as_double(__old);
#endif
}
__GA_ATOMIC(atom_add_d, double, return __ga_add_double((double *)__at, __v))
__GA_ATOMIC(atom_xchg_d, double,
            return __longlong_as_double(atomicExch((ga_ulong *)__at, __double_as_longlong(__v))))

#if __CUDA_ARCH__ >= 700 && !defined(__GA_FRONTEND__)
__GA_FUNCTION ga_half __ga_update_half(volatile ga_half *__at, ga_half __v, bool __adds) {
  ga_half __seen = {__at->data}, __was;
  do {
    __was = __seen;
    const ga_half __new = __adds ? ga_float2half(ga_half2float(__was) + ga_half2float(__v)) : __v;
    asm volatile("atom.cas.b16 %0, [%1], %2, %3;"
                 : "=h"(__seen.data)
                 : "l"(__at), "h"(__was.data), "h"(__new.data)
                 : "memory");
  } while (__seen.data != __was.data);
  return __was;
}
#else
/* Swaps the aligned word that holds the half. */
__GA_FUNCTION ga_half __ga_update_half(volatile ga_half *__at, ga_half __v, bool __adds) {
  const ga_uint __odd = (ga_size)__at & 2, __shift = __odd * 8;
  ga_uint *__word = (ga_uint *)((char *)__at - __odd);
  ga_uint __seen = *(volatile ga_uint *)__word, __old;
  ga_half __was;
  do {
    __old = __seen;
    __was.data = (ga_ushort)(__old >> __shift);
    const ga_uint __bits =
        __adds ? ga_float2half(ga_half2float(__was) + ga_half2float(__v)).data : __v.data;
    __seen = atomicCAS(__word, __old, (__old & ~(0xffffU << __shift)) | (__bits << __shift));
  } while (__seen != __old);
  return __was;
}
#endif
__GA_ATOMIC(atom_add_e, ga_half, return __ga_update_half(__at, __v, true))
__GA_ATOMIC(atom_xchg_e, ga_half, return __ga_update_half(__at, __v, false))

#endif
