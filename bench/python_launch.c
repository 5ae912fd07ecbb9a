/* The C loop that python_launch.py builds, and measures beside the Python ones. */
#include <gpuarray/gpuarray.h>

static gpucontext *context;
static GpuKernel kernel;
static gpudata *y;

int prepare(const char *device, const char *source, int n, size_t grid, size_t block) {
  int types[] = {GA_INT, GA_FLOAT, GA_BUFFER, GA_FLOAT, GA_BUFFER};
  int err = gpucontext_open(&context, device);
  if (!err) err = GpuKernel_init(&kernel, context, 1, &source, NULL, "axpby", 5, types, 0, NULL);
  if (err) return err;

  float a = 1, b = 1;
  gpudata *x = gpudata_alloc(context, n * sizeof(float), NULL, 0, &err);
  y = gpudata_alloc(context, n * sizeof(float), NULL, 0, &err);
  if (!x || !y) return GA_MEMORY_ERROR;
  void *args[] = {&n, &a, x, &b, y};
  const gpulaunch launch = {
      .struct_size = sizeof launch, .grid = {grid}, .block = {block}, .args = args, .arg_count = 5};
  err = gpudata_memset(x, 0, 0);
  if (!err) err = gpudata_write(x, 0, &a, sizeof a);
  if (!err) err = gpudata_memset(y, 0, 0);
  return err ? err : GpuKernel_stage(&kernel, &launch);
}

int launch_many(int count) {
  int err = GA_NO_ERROR;
  for (int i = 0; i < count && !err; i++) err = GpuKernel_launch(&kernel, NULL, NULL);
  return err;
}

int finish(void) { return gpucontext_sync(context); }

/* Each launch adds 1 to it. */
int read_total(float *total) { return gpudata_read(total, y, 0, sizeof *total); }
