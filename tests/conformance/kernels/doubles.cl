#include "cluda.h"

KERNEL void takes_double(ga_double x, ga_uint after, GLOBAL_MEM float *out) {
  out[0] = x, out[1] = after, out[2] = sizeof(ga_double);
}
