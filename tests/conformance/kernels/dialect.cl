#include "cluda.h"

KERNEL void to_half(ga_size n, GLOBAL_MEM const float *in, GLOBAL_MEM ga_half *out) {
  ga_size i = ga_global_id(0);
  if (i < n) out[i] = ga_float2half(in[i]);
}

KERNEL void from_half(ga_size n, GLOBAL_MEM const ga_half *in, GLOBAL_MEM float *out) {
  ga_size i = ga_global_id(0);
  if (i < n) out[i] = ga_half2float(in[i]);
}

KERNEL void rounded(GLOBAL_MEM const float *in, GLOBAL_MEM float *out) {
  ga_size i = 2 * ga_global_id(0);
  out[i] = in[i] / in[i + 1];
  out[i + 1] = sqrt(in[i]);
}

#ifndef GA_NO_DOUBLE
KERNEL void constants(GLOBAL_MEM ga_double *out) {
  const ga_double all[] = {NAN,     INFINITY, HUGE_VAL, HUGE_VALF,  MAXFLOAT, M_E,
                           M_LOG2E, M_LOG10E, M_LN2,    M_LN10,     M_PI,     M_PI_2,
                           M_PI_4,  M_1_PI,   M_2_PI,   M_2_SQRTPI, M_SQRT2,  M_SQRT1_2};
  for (int i = 0; i < 18; i++) out[i] = all[i];
  out[18] = GA_WARP_SIZE;
}

KERNEL void scalars(ga_bool a, ga_byte b, ga_ubyte c, ga_short d, ga_ushort e, ga_int f, ga_uint g,
                    ga_long h, ga_ulong i, ga_float j, ga_double k, ga_half l, ga_size m,
                    ga_ssize n, GLOBAL_MEM ga_double *out) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g;
  out[7] = h, out[8] = i, out[9] = j, out[10] = k, out[11] = ga_half2float(l), out[12] = m;
  out[13] = n;
}
#endif
