/* cc axpy.c $(pkg-config --cflags --libs gpuarray) -o axpy */
#include <gpuarray/gpuarray.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "#include \"cluda.h\"\n"
    "KERNEL void axpy(ga_size n, float a, GLOBAL_MEM const float *x, GLOBAL_MEM float *y) {\n"
    "  ga_size i = ga_global_id(0);\n"
    "  if (i < n) y[i] += a * x[i];\n"
    "}\n";

enum { N = 1000000 };
static float host_x[N], host_y[N];

static void check(int err) {
  if (err == GA_NO_ERROR) return;
  fprintf(stderr, "%s\n", gpucontext_error(NULL, err));
  exit(1);
}

int main(void) {
  for (int i = 0; i < N; i++) {
    host_x[i] = (float)i;
    host_y[i] = 1;
  }

  gpucontext *ctx;
  check(gpucontext_open(&ctx, NULL)); /* or "cuda0", "opencl0:0" */
  int err = GA_NO_ERROR;
  gpudata *x = gpudata_alloc(ctx, sizeof host_x, host_x, GA_BUFFER_INIT, &err);
  check(err);
  gpudata *y = gpudata_alloc(ctx, sizeof host_y, host_y, GA_BUFFER_INIT, &err);
  check(err);

  int types[] = {GA_SIZE, GA_FLOAT, GA_BUFFER, GA_BUFFER};
  GpuKernel k;
  check(GpuKernel_init(&k, ctx, 1, &source, NULL, "axpy", 4, types, 0, NULL));
  size_t n = N;
  float a = 2;
  check(GpuKernel_setarg(&k, 0, &n));
  check(GpuKernel_setarg(&k, 1, &a));
  check(GpuKernel_setarg(&k, 2, x));
  check(GpuKernel_setarg(&k, 3, y));

  size_t gs = 0, ls = 0;
  check(GpuKernel_sched(&k, n, &gs, &ls));
  check(GpuKernel_call(&k, 1, &gs, &ls, 0, NULL));
  check(gpudata_read(host_y, y, 0, sizeof host_y));

  int right = 0;
  for (int i = 0; i < N; i++) right += host_y[i] == 1 + a * host_x[i];
  char device[256];
  check(gpucontext_property(ctx, GA_CTX_PROP_DEVNAME, device));
  printf("axpy ran on %s in %zu blocks of %zu threads\n", device, gs, ls);
  printf("%d of %d results are right\n", right, N);

  GpuKernel_clear(&k);
  gpudata_release(x);
  gpudata_release(y);
  gpucontext_deref(ctx);
  return right == N ? 0 : 1;
}
