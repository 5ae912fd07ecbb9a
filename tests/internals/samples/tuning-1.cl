// The kernel of tuning-1.txt, built with SCALE=2 and SHIFT. Neither file may change.
#include "cluda.h"

KERNEL void scale(ga_size n, GLOBAL_MEM float *x) {
  for (ga_size i = ga_global_id(0); i < n; i += ga_global_size(0)) x[i] = SCALE * x[i] + SHIFT;
}
