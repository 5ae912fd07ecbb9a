"""The mean of each column of a table whose rows are spread out: mpirun -n 2 python mean.py"""

import numpy as np

import gpuarray as ga

source = """
#include "cluda.h"
KERNEL void add_rows(ga_size rows, ga_size n, GLOBAL_MEM const float *x, GLOBAL_MEM float *sums) {
  ga_size column = ga_global_id(0);
  if (column < n)
    for (ga_size row = 0; row < rows; row++) sums[column] += x[row * n + column];
}
"""

comm = ga.Communicator()  # or ga.Communicator(mpi4py.MPI.COMM_WORLD)
ga.set_device(comm.context.device)  # this rank's device

table = np.random.default_rng(0).random((1001, 64), "float32")
part = ga.asarray(table[comm.rank :: comm.size])
sums = ga.zeros(64, "float32")
ga.Kernel(source, "add_rows")(*part.shape, part, sums, n=sums.size)
mean = comm.all_reduce(sums).numpy() / len(table)

np.testing.assert_allclose(mean, table.mean(axis=0), rtol=1e-5)
print(f"rank {comm.rank} of {comm.size} has the right mean")
