#include "cluda.h"

#ifdef GRID_STRIDE
#define EACH(i) for (ga_size i = ga_global_id(0); i < n; i += ga_global_size(0))
#else
#define EACH(i)                                                                                    \
  const ga_size i = ga_global_id(0);                                                               \
  if (i < n)
#endif

// x is uniform in [0, 1), and keys are uniform over all 32 bits. y has n elements, bins 256.
#define SHAPE_KERNEL(name) SHAPE_KERNEL_WITH(name, ga_uint)
// One that updates y says that it writes nothing else, so the tuner need not restore y each time.
#define UPDATING_KERNEL(name) SHAPE_KERNEL_WITH(name, const ga_uint)
#define SHAPE_KERNEL_WITH(name, Bin)                                                               \
  KERNEL void name(ga_size n, GLOBAL_MEM const float *x, GLOBAL_MEM const ga_uint *keys,           \
                   GLOBAL_MEM float *y, GLOBAL_MEM Bin *bins)
