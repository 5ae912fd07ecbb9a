/* The portable kernel dialect, for OpenCL. docs/dialect.md describes it. */
#ifndef CLUDA_H
#define CLUDA_H

#define KERNEL __kernel
#define WITHIN_KERNEL
#define GLOBAL_MEM __global
#define LOCAL_MEM __local
#define LOCAL_MEM_ARG __local
#define local_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GA_WARP_SIZE __GA_WARP_SIZE

#define LID_0 get_local_id(0)
#define LID_1 get_local_id(1)
#define LID_2 get_local_id(2)
#define LDIM_0 get_local_size(0)
#define LDIM_1 get_local_size(1)
#define LDIM_2 get_local_size(2)
#define GID_0 get_group_id(0)
#define GID_1 get_group_id(1)
#define GID_2 get_group_id(2)
#define GDIM_0 get_num_groups(0)
#define GDIM_1 get_num_groups(1)
#define GDIM_2 get_num_groups(2)

/* Some drivers compute get_global_id in 32 bits. */
#define ga_global_id(d) ((ulong)get_group_id(d) * get_local_size(d) + get_local_id(d))
#define ga_global_size(d) ((ulong)get_num_groups(d) * get_local_size(d))

/* Macros, since the driver reports a typedef under its own name. */
#define ga_bool uchar
#define ga_byte char
#define ga_ubyte uchar
#define ga_short short
#define ga_ushort ushort
#define ga_int int
#define ga_uint uint
#define ga_long long
#define ga_ulong ulong
#define ga_float float
#define ga_size ulong
#define ga_ssize long
#define ga_double double

#ifndef GA_NO_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define GA_DECL_SHARED_PARAM(type, name) , __local type *name
#define GA_DECL_SHARED_BODY(type, name)

#ifndef NULL
#define NULL ((void *)0)
#endif

/* PoCL 3 drops a kernel that passes its local array to a function that is not inlined. */
#define __GA_FUNCTION static inline __attribute__((always_inline))

typedef struct ga_half {
  ushort data;
} ga_half;

__GA_FUNCTION float ga_half2float(ga_half __h) { return vload_half(0, (const half *)&__h.data); }

__GA_FUNCTION ga_half ga_float2half(float __f) {
  ga_half __h;
  vstore_half_rte(__f, 0, (half *)&__h.data);
  return __h;
}

/* `word` is the integer of the type's size, and `prefix` that of its atomic functions. */
#define __GA_FLOAT_ATOMICS(suffix, space, type, word, prefix)                                      \
  __GA_FUNCTION type atom_add_##suffix(volatile space type *__at, type __v) {                      \
    volatile space word *__word = (volatile space word *)__at;                                     \
    word __seen = prefix##_add(__word, 0), __old;                                                  \
    do {                                                                                           \
      __old = __seen;                                                                              \
      __seen = prefix##_cmpxchg(__word, __old, as_##word(as_##type(__old) + __v));                 \
    } while (__seen != __old);                                                                     \
    return as_##type(__old);                                                                       \
  }                                                                                                \
  __GA_FUNCTION type atom_xchg_##suffix(volatile space type *__at, type __v) {                     \
    return as_##type(prefix##_xchg((volatile space word *)__at, as_##word(__v)));                  \
  }

#define __GA_INTEGER_ATOMICS(suffix, space, type, prefix)                                          \
  __GA_FUNCTION type atom_add_##suffix(volatile space type *__at, type __v) {                      \
    return prefix##_add(__at, __v);                                                                \
  }                                                                                                \
  __GA_FUNCTION type atom_xchg_##suffix(volatile space type *__at, type __v) {                     \
    return prefix##_xchg(__at, __v);                                                               \
  }

/* Swaps the aligned word that holds the half. */
#define __GA_HALF_ATOMIC(name, space, value)                                                       \
  __GA_FUNCTION ga_half name(volatile space ga_half *__at, ga_half __v) {                          \
    const uint __odd = (uint)((size_t)__at & 2);                                                   \
    volatile space uint *__word = (volatile space uint *)((volatile space char *)__at - __odd);    \
    const uint __shift = __odd * 8;                                                                \
    uint __seen = atomic_add(__word, 0), __old;                                                    \
    ga_half __was;                                                                                 \
    do {                                                                                           \
      __old = __seen;                                                                              \
      __was.data = (ushort)(__old >> __shift);                                                     \
      const uint __bits = (value).data;                                                            \
      __seen =                                                                                     \
          atomic_cmpxchg(__word, __old, (__old & ~(0xffffU << __shift)) | (__bits << __shift));    \
    } while (__seen != __old);                                                                     \
    return __was;                                                                                  \
  }

#define __GA_NARROW_ATOMICS(s, space)                                                              \
  __GA_INTEGER_ATOMICS(i##s, space, int, atomic)                                                   \
  __GA_INTEGER_ATOMICS(I##s, space, uint, atomic)                                                  \
  __GA_FLOAT_ATOMICS(f##s, space, float, uint, atomic)                                             \
  __GA_HALF_ATOMIC(atom_add_e##s, space, ga_float2half(ga_half2float(__was) + ga_half2float(__v))) \
  __GA_HALF_ATOMIC(atom_xchg_e##s, space, __v)

__GA_NARROW_ATOMICS(g, __global)
__GA_NARROW_ATOMICS(l, __local)

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
__GA_INTEGER_ATOMICS(lg, __global, long, atom)
__GA_INTEGER_ATOMICS(ll, __local, long, atom)
__GA_INTEGER_ATOMICS(Lg, __global, ulong, atom)
__GA_INTEGER_ATOMICS(Ll, __local, ulong, atom)
#ifndef GA_NO_DOUBLE
__GA_FLOAT_ATOMICS(dg, __global, double, ulong, atom)
__GA_FLOAT_ATOMICS(dl, __local, double, ulong, atom)
#endif
#endif

#endif
