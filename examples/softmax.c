/* The softmax of each row, as one kernel that reads its input once. */
#include <gpuarray/gpuarray.h>

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100, COLUMNS = 500 };

static void check(int code) {
  if (code == GA_NO_ERROR) return;
  fprintf(stderr, "%s\n", gpucontext_error(NULL, code));
  exit(1);
}

static void print_launch(void *user, const char *summary, const char *source) {
  (void)user, (void)source;
  puts(summary);
}

static gpuexpr *softmax(gpucontext *ctx) {
  const unsigned int axis = 1;
  gpuexpr *expr;
  gpuvalue a, most, e, sum, shares;
  check(gpuexpr_new(&expr, ctx));
  check(gpuexpr_array(expr, &a, GA_FLOAT, 2));
  check(gpuexpr_reduce(expr, &most, a, GA_REDUCE_MAX, 1, &axis, 1, GA_DEFAULT_TYPE));
  check(gpuexpr_apply(expr, &e, "subtract", 2, (gpuvalue[]){a, most}));
  check(gpuexpr_apply(expr, &e, "exp", 1, &e));
  check(gpuexpr_reduce(expr, &sum, e, GA_REDUCE_SUM, 1, &axis, 1, GA_DEFAULT_TYPE));
  check(gpuexpr_apply(expr, &shares, "divide", 2, (gpuvalue[]){e, sum}));
  check(gpuexpr_output(expr, shares));
  return expr;
}

int main(void) {
  static float host[ROWS][COLUMNS];
  for (int row = 0; row < ROWS; row++) host[row][row] = host[row][row + 1] = 1000;

  gpucontext *ctx;
  GpuArray scores, shares;
  check(gpucontext_open(&ctx, NULL));
  check(GpuArray_empty(&scores, ctx, GA_FLOAT, 2, (size_t[]){ROWS, COLUMNS}, GA_C_ORDER));
  check(GpuArray_write(&scores, host, sizeof host));

  gpuexpr *expr = softmax(ctx);
  const gpuoperand input = {.array = &scores};
  check(gpuexpr_compile(expr, 1, &input, print_launch, NULL));
  check(gpuexpr_run(expr, 1, &input, 1, &shares));
  check(GpuArray_read(host, sizeof host, &shares));

  int right = 0;
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++)
      right += host[row][column] == (column == row || column == row + 1 ? 0.5f : 0);
  printf("%d of %d results are right\n", right, ROWS * COLUMNS);

  GpuArray_clear(&shares);
  GpuArray_clear(&scores);
  gpuexpr_free(expr);
  gpucontext_deref(ctx);
  return right != ROWS * COLUMNS;
}
