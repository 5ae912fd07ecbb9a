/* Gives each column of a table a mean of 0 and a deviation of 1, with NumPy's named operations. */
#include <gpuarray/gpuarray.h>

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1000, COLUMNS = 3 };
static float host[ROWS][COLUMNS];

static void check(int err) {
  if (err == GA_NO_ERROR) return;
  fprintf(stderr, "%s\n", gpucontext_error(NULL, err));
  exit(1);
}

int main(void) {
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++)
      host[row][column] = (float)(100 * column + (row % 2) * (column + 1));

  gpucontext *ctx;
  check(gpucontext_open(&ctx, NULL));
  /* A zeroed struct receives a new array. */
  GpuArray x, mean = {0}, squares = {0}, spread = {0}, odd_rows;
  check(GpuArray_empty(&x, ctx, GA_FLOAT, 2, (size_t[]){ROWS, COLUMNS}, GA_C_ORDER));
  check(GpuArray_write(&x, host, sizeof host));

  const unsigned down = 0;
  check(GpuArray_apply_reduction(&mean, &x, GA_REDUCE_MEAN, 1, &down, GA_DEFAULT_TYPE, 0));
  check(GpuArray_apply(&x, "subtract", 2, (gpuoperand[]){{.array = &x}, {.array = &mean}}));
  check(GpuArray_apply(&squares, "square", 1, &(gpuoperand){.array = &x}));
  check(GpuArray_apply_reduction(&spread, &squares, GA_REDUCE_MEAN, 1, &down, GA_DEFAULT_TYPE, 0));
  check(GpuArray_apply(&spread, "sqrt", 1, &(gpuoperand){.array = &spread}));
  check(GpuArray_apply(&x, "divide", 2, (gpuoperand[]){{.array = &x}, {.array = &spread}}));

  /* x[1::2] *= -1, where a weak number leaves the array's type as it is. */
  check(GpuArray_slice(&odd_rows, &x, 1, &(gpuindex){GA_INDEX_SLICE, 1, INT64_MAX, 2}));
  const gpuoperand minus_one = {.typecode = GA_LONG, .weak = 1, .integer = -1};
  check(GpuArray_apply(&odd_rows, "multiply", 2, (gpuoperand[]){{.array = &odd_rows}, minus_one}));
  check(GpuArray_read(host, sizeof host, &x));

  int right = 0;
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++)
      right += host[row][column] > -1.001f && host[row][column] < -0.999f;
  printf("%d of %d results are right\n", right, ROWS * COLUMNS);

  GpuArray *arrays[] = {&x, &mean, &squares, &spread, &odd_rows};
  for (int k = 0; k < 5; k++) GpuArray_clear(arrays[k]);
  gpucontext_deref(ctx);
  return right == ROWS * COLUMNS ? 0 : 1;
}
