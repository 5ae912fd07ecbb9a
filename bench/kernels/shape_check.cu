#include "shape.h"

#ifndef MAX_BLOCK
#define MAX_BLOCK 1024
#endif

#ifndef __OPENCL_VERSION__
#define atomic_max atomicMax
#endif

// Five points of a grid whose rows have 1000 elements.
SHAPE_KERNEL(stencil) {
  EACH(i) {
    if (i >= 1000 && i + 1000 < n)
      y[i] = x[i - 1000] + x[i - 1] - 4.0f * x[i] + x[i + 1] + x[i + 1000];
  }
}

SHAPE_KERNEL(gather) { EACH(i) y[i] = x[(keys[i] * (ga_ulong)n) >> 32]; }

SHAPE_KERNEL(double_math) {
  EACH(i) {
    const ga_double v = x[i];
    y[i] = exp(-v) * sin(v) + log(1 + v) / sqrt(2 + v);
  }
}

SHAPE_KERNEL(block_sum) {
  LOCAL_MEM float sums[MAX_BLOCK];
  float sum = 0;
  EACH(i) sum += x[i];
  sums[LID_0] = sum;
  for (ga_uint count = LDIM_0; count > 1; count = (count + 1) / 2) {
    const ga_uint partner = LID_0 + (count + 1) / 2;
    local_barrier();
    if (partner < count) sums[LID_0] += sums[partner];
  }
  if (LID_0 == 0) y[GID_0] = sums[0];
}

SHAPE_KERNEL(xorshift) {
  EACH(i)((GLOBAL_MEM ga_uint *)y)[i] = (keys[i] ^ (keys[i] >> 7)) & 0x3fffffff;
}

SHAPE_KERNEL(largest) {
  ga_uint most = 0;
  EACH(i) most = max(most, keys[i]);
  atomic_max(bins, most);
}
