#include "cluda.h"

KERNEL void axpy(ga_size n, float a, GLOBAL_MEM const float *x, GLOBAL_MEM float *y) {
  ga_size i = ga_global_id(0);
  if (i < n) y[i] += a * x[i];
}

KERNEL void add(ga_size n, ga_uint amount, GLOBAL_MEM ga_uint *out) {
  ga_size i = ga_global_id(0);
  if (i < n) out[i] += amount;
}

// Dawdles first, so that work which fails to wait for it is seen. The noise is never zero, but no
// compiler can tell, so the loop stays and the loads come after it.
KERNEL void blend(ga_uint rounds, GLOBAL_MEM const ga_uint *in, GLOBAL_MEM ga_uint *out) {
  ga_uint noise = 1;
  if (LID_0 == 0) {
    for (ga_uint round = 0; round < rounds; round++) {
      noise ^= noise << 13;
      noise ^= noise >> 17;
      noise ^= noise << 5;
    }
  }
  local_barrier();
  ga_size i = ga_global_id(0) + (noise == 0);
  out[i] = out[i] * 3 + in[i] + 1;
}
