#include "cluda.h"

// A new SALT gives code that no cache has seen.
#ifndef SALT
#define SALT 1
#endif

KERNEL void salted(ga_size n, float a, GLOBAL_MEM const float *x, GLOBAL_MEM ga_uint *y) {
  ga_size i = ga_global_id(0);
  if (i < n) y[i] = (ga_uint)(a * x[i]) ^ SALT;
}
