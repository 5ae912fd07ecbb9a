#include "cluda.h"

// values[k] is k units. Each thread adds one unit to a sum and swaps its own value into a slot, in
// global and in local memory, and reports the four values that it was given back.
#define ATOMICS(T, type)                                                                           \
  KERNEL void atomics_##T(GLOBAL_MEM const type *values, GLOBAL_MEM type *cells,                   \
                          GLOBAL_MEM type *seen) {                                                 \
    LOCAL_MEM type own[2];                                                                         \
    ga_size i = ga_global_id(0), n = ga_global_size(0);                                            \
    if (LID_0 < 2) own[LID_0] = values[0];                                                         \
    local_barrier();                                                                               \
    seen[i] = atom_add_##T##g(&cells[0], values[1]);                                               \
    seen[n + i] = atom_xchg_##T##g(&cells[1], values[i + 1]);                                      \
    seen[2 * n + i] = atom_add_##T##l(&own[0], values[1]);                                         \
    seen[3 * n + i] = atom_xchg_##T##l(&own[1], values[LID_0 + 1]);                                \
    local_barrier();                                                                               \
    if (LID_0 < 2) cells[2 + 2 * GID_0 + LID_0] = own[LID_0];                                      \
  }

ATOMICS(i, ga_int)
ATOMICS(I, ga_uint)
ATOMICS(f, ga_float)
ATOMICS(e, ga_half)
#if !defined(__OPENCL_VERSION__) || defined(cl_khr_int64_base_atomics)
ATOMICS(l, ga_long)
ATOMICS(L, ga_ulong)
#ifndef GA_NO_DOUBLE
ATOMICS(d, ga_double)
#endif
#endif
