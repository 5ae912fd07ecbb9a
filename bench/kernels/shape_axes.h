#include "cluda.h"

// COLUMN, ROW and PLANE each name the dimension of the launch that counts them, so that one source
// gives a kernel for each way to lay threads over an array.
#ifndef COLUMN
#define COLUMN 0
#define ROW 1
#define PLANE 2
#endif

#define ALONG(i, dimension, size) for (int i = ga_global_id(dimension), go = i < size; go; go = 0)
#define EACH_POINT ALONG(r, ROW, height) ALONG(c, COLUMN, width)
#define EACH_CELL ALONG(p, PLANE, depth) EACH_POINT

// Each array has four floats for each thread, and those of a and b are uniform in [0, 1).
#define AXES_KERNEL(name)                                                                          \
  KERNEL void name(int width, int height, int depth, GLOBAL_MEM const float *a,                    \
                   GLOBAL_MEM const float *b, GLOBAL_MEM float *out)
#define AS(Type, array) ((GLOBAL_MEM Type *)array)
#define CLAMPED(i, size) min(max(i, 0), size - 1)
