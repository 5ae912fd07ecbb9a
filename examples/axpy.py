"""y += a * x on the best device."""

import numpy as np

import gpuarray as ga

source = """
#include "cluda.h"
KERNEL void axpy(ga_size n, float a, GLOBAL_MEM const float *x, GLOBAL_MEM float *y) {
  ga_size i = ga_global_id(0);
  if (i < n) y[i] += a * x[i];
}
"""

axpy = ga.Kernel(source, "axpy")  # parameter types come from the compiler
x = ga.asarray(np.arange(1_000_000, dtype="float32"))
y = ga.zeros(x.shape, "float32")
axpy(x.size, 2.0, x, y, n=x.size)  # or grid=, block=; also shared=, stream=
print(y.numpy())
