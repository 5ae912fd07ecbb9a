// Uses every name of cluda.h, as macros and inline functions are only compiled where they are used.
#include "cluda.h"

#define ATOMICS(letter, type)                                                                      \
  KERNEL void atomics_##letter(GLOBAL_MEM type *global, type value) {                              \
    LOCAL_MEM type local;                                                                          \
    atom_xchg_##letter##l(&local, atom_add_##letter##g(global, value));                            \
    atom_xchg_##letter##g(global, atom_add_##letter##l(&local, value));                            \
  }

ATOMICS(i, ga_int)
ATOMICS(I, ga_uint)
ATOMICS(l, ga_long)
ATOMICS(L, ga_ulong)
ATOMICS(f, ga_float)
ATOMICS(d, ga_double)
ATOMICS(e, ga_half)

WITHIN_KERNEL float first(LOCAL_MEM_ARG float *values) { return values[0]; }

KERNEL void names(GLOBAL_MEM ga_size *sizes, GLOBAL_MEM ga_half *halves, ga_bool flag, ga_byte a,
                  ga_ubyte b, ga_short c, ga_ushort d,
                  ga_ssize e GA_DECL_SHARED_PARAM(float, shared)) {
  GA_DECL_SHARED_BODY(float, shared)
  sizes[0] = LID_0 + LID_1 + LID_2 + LDIM_0 + LDIM_1 + LDIM_2 + GA_WARP_SIZE;
  sizes[1] = GID_0 + GID_1 + GID_2 + GDIM_0 + GDIM_1 + GDIM_2 + a + b + c + d + e;
  sizes[2] = ga_global_id(1) + ga_global_size(2);
  shared[0] = flag ? NAN : INFINITY + HUGE_VAL + HUGE_VALF + MAXFLOAT;
  shared[1] = M_E + M_LOG2E + M_LOG10E + M_LN2 + M_LN10 + M_PI + M_PI_2 + M_PI_4 + M_1_PI + M_2_PI +
              M_2_SQRTPI + M_SQRT2 + M_SQRT1_2;
  local_barrier();
  halves[0] = ga_float2half(first(shared) + ga_half2float(halves[1]));
}
