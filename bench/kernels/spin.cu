#include "cluda.h"

// Each step needs the one before, so the time grows with `steps` and hardly any device is in use.
KERNEL void spin(ga_uint steps, GLOBAL_MEM const float *x, GLOBAL_MEM float *y) {
  float v = x[ga_global_id(0)];
  for (ga_uint step = 0; step < steps; step++) v = v * 0.999f + 0.001f;
  y[ga_global_id(0)] = v;
}
