#include "cluda.h"

#ifdef GRID_STRIDE
#define EACH(i) for (ga_size i = ga_global_id(0); i < n; i += ga_global_size(0))
#else
#define EACH(i)                                                                                    \
  const ga_size i = ga_global_id(0);                                                               \
  if (i < n)
#endif

// x is uniform in [0, 1), and keys are uniform over all 32 bits. y has n elements, bins 256.
#define SHAPE_KERNEL(name)                                                                         \
  KERNEL void name(ga_size n, GLOBAL_MEM const float *x, GLOBAL_MEM const ga_uint *keys,           \
                   GLOBAL_MEM float *y, GLOBAL_MEM ga_uint *bins)
