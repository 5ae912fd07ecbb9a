"""A tiled matrix product, whose tile is tuned for the best device. Usage: tuned_matmul.py [SIZE]"""

import sys

import numpy as np

import gpuarray as ga

# A block makes TILE x TILE elements of c = a @ b, and each of its threads makes ROWS of them.
source = """
#include "cluda.h"
#define STRIDE (TILE / ROWS)

KERNEL void matmul(int size, GLOBAL_MEM const float *a, GLOBAL_MEM const float *b,
                   GLOBAL_MEM float *c) {
  LOCAL_MEM float tile_a[TILE][TILE], tile_b[TILE][TILE];
  const int x = LID_0, column = GID_0 * TILE + x, top = GID_1 * TILE;
  float sums[ROWS] = {0};

  for (int start = 0; start < size; start += TILE) {
    for (int r = 0; r < ROWS; r++) {
      const int y = LID_1 + r * STRIDE;
      tile_a[y][x] = top + y < size && start + x < size ? a[(top + y) * size + start + x] : 0;
      tile_b[y][x] = start + y < size && column < size ? b[(start + y) * size + column] : 0;
    }
    local_barrier();
    for (int k = 0; k < TILE; k++)
      for (int r = 0; r < ROWS; r++) sums[r] += tile_a[LID_1 + r * STRIDE][k] * tile_b[k][x];
    local_barrier();
  }

  for (int r = 0; r < ROWS; r++) {
    const int row = top + LID_1 + r * STRIDE;
    if (row < size && column < size) c[row * size + column] = sums[r];
  }
}
"""

size = int(sys.argv[1]) if len(sys.argv) > 1 else 500
host_a, host_b = np.random.default_rng(0).random((2, size, size), dtype="float32")
a, b, c = ga.asarray(host_a), ga.asarray(host_b), ga.zeros((size, size), "float32")

matmul = ga.Kernel(source, "matmul", defines={"TILE": 16, "ROWS": 1})  # the baseline
tuning = matmul.tune(
    size,
    a,
    b,
    c,
    defines={"TILE": [16, 32], "ROWS": [1, 4]},  # every combination is built, in parallel
    grid=lambda macros: (-(-size // macros["TILE"]),) * 2,
    block=lambda macros: (macros["TILE"], macros["TILE"] // macros["ROWS"]),
)
for trial in tuning.trials:
    print(trial.defines, f"{trial.seconds * 1e3:.3f} ms" if trial.seconds else trial.message)
print(f"best: {tuning.best.defines}, {tuning.speedup:.1f} times as fast as the baseline")

tuning.kernel(size, a, b, c, grid=tuning.best.grid, block=tuning.best.block)
print(f"largest relative error: {np.abs(c.numpy() / (host_a @ host_b) - 1).max():.1e}")
