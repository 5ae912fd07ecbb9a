/* Makes calls that libgpuarray 0.7.6 refuses, and prints each with its code. test_original.py runs
 * it on both libraries. */
#include <gpuarray/array.h>
#include <gpuarray/blas.h>
#include <gpuarray/buffer_blas.h>
#include <gpuarray/elemwise.h>
#include <gpuarray/error.h>
#include <gpuarray/kernel.h>
#include <stdio.h>
#include <stdlib.h>

#define SHOW(call) printf("%s: %d\n", #call, call)
#define SIZES(...) ((size_t[]){__VA_ARGS__})
#define STEPS(...) ((ssize_t[]){__VA_ARGS__})

static gpucontext *context, *elsewhere;
static GpuArray made, vector, longer, matrix, cube, integers, indices, gaps, frozen, unaligned;
static GpuArray foreign, scalar, whole_number;
static char host[256];

static void need(int code) {
  if (code == GA_NO_ERROR) return;
  fprintf(stderr, "%s\n", gpucontext_error(context, code));
  exit(1);
}

static int open_device(gpucontext **opened, int platform, int index) {
  gpucontext_props *props = NULL;
  need(gpucontext_props_new(&props));
  need(gpucontext_props_opencl_dev(props, platform, index));
  return gpucontext_init(opened, "opencl", props);
}

static GpuArray zeros(gpucontext *in, int type, unsigned nd, const size_t *shape) {
  GpuArray array;
  need(GpuArray_zeros(&array, in, type, nd, shape, GA_C_ORDER));
  return array;
}

static GpuArray four_of_longer(size_t offset, ssize_t step, int writeable) {
  GpuArray array;
  need(GpuArray_fromdata(&array, longer.data, offset, GA_FLOAT, 1, SIZES(4), &step, writeable));
  return array;
}

static int allocate(void *data, int flags) {
  int code = GA_NO_ERROR;
  gpudata_alloc(context, 16, data, flags, &code);
  return code;
}

static void contexts_and_buffers(void) {
  gpucontext *opened = NULL;
  gpucontext_props *props = NULL;
  unsigned count = 0;
  int code = GA_NO_ERROR;
  need(gpucontext_props_new(&props));
  gpudata *read_only = gpudata_alloc(context, 16, NULL, GA_BUFFER_READ_ONLY, &code);
  need(code);
  SHOW(gpu_get_platform_count("none", &count));
  SHOW(gpu_get_device_count("none", 0, &count));
  SHOW(gpucontext_props_sched(props, 77));
  SHOW(gpucontext_props_alloc_cache(props, 2, 1));
  SHOW(open_device(&opened, 77, 0));
  SHOW(open_device(&opened, 0, 77));
  SHOW(gpucontext_property(context, 77, host));
  SHOW(gpucontext_property(context, GA_BUFFER_PROP_SIZE, host));
  SHOW(gpucontext_property(context, GA_CTX_PROP_UNIQUE_ID, host));
  SHOW(gpudata_property(vector.data, 777, host));
  SHOW(gpudata_property(vector.data, GA_KERNEL_PROP_NUMARGS, host));
  SHOW(allocate(NULL, GA_BUFFER_INIT));
  SHOW(allocate(NULL, GA_BUFFER_READ_ONLY | GA_BUFFER_WRITE_ONLY));
  SHOW(gpudata_move(vector.data, 0, foreign.data, 0, 4));
  SHOW(gpudata_memset(read_only, 0, 1));
}

static int build(unsigned count, const char *source, int flags) {
  GpuKernel k;
  return GpuKernel_init(&k, context, count, &source, NULL, "f", 0, NULL, flags, NULL);
}

static void kernels(void) {
  const char *source = "__kernel void f(void) {}";
  GpuKernel k;
  need(GpuKernel_init(&k, context, 1, &source, NULL, "f", 0, NULL, 0, NULL));
  SHOW(build(0, source, 0));
  SHOW(build(1, source, GA_USE_CUDA));
  SHOW(build(1, "#error no", 0));
  SHOW(GpuKernel_call(&k, 4, SIZES(1, 1, 1, 1), SIZES(1, 1, 1, 1), 0, NULL));
  SHOW(gpukernel_property(k.k, 7777, host));

  gpuelemwise_arg pair[] = {{"a", GA_FLOAT, GE_WRITE}, {"b", GA_FLOAT, GE_READ}};
  GpuElemwise *copy = GpuElemwise_new(context, "", "a = b", 2, pair, 1, 0);
  SHOW(GpuElemwise_call(copy, (void *[]){&vector, &longer}, 0));
  SHOW(GpuElemwise_call(copy, (void *[]){&vector, &matrix}, 0));
}

static void arrays(void) {
  const size_t huge = (size_t)1 << 40;
  SHOW(GpuArray_empty(&made, context, GA_SIZE, 1, SIZES(4), GA_C_ORDER));
  SHOW(GpuArray_empty(&made, context, GA_FLOAT, 1, SIZES(4), (ga_order)7));
  SHOW(GpuArray_empty(&made, context, GA_FLOAT, 2, SIZES(huge, huge), GA_C_ORDER));
  SHOW(GpuArray_index(&made, &vector, NULL, NULL, NULL));
  SHOW(GpuArray_index(&made, &vector, STEPS(9), STEPS(10), STEPS(1)));
  SHOW(GpuArray_reshape(&made, &vector, 1, SIZES(5), GA_C_ORDER, 0));
  SHOW(GpuArray_reshape(&made, &vector, 2, SIZES(huge, huge), GA_C_ORDER, 0));
  SHOW(GpuArray_reshape(&made, &matrix, 1, SIZES(12), GA_F_ORDER, 1));
  SHOW(GpuArray_reshape_inplace(&vector, 1, SIZES(5), GA_C_ORDER));
  SHOW(GpuArray_transpose(&made, &matrix, (unsigned[]){0, 0}));
  SHOW(GpuArray_setarray(&vector, &matrix));
  SHOW(GpuArray_setarray(&vector, &longer));
  SHOW(GpuArray_setarray(&frozen, &vector));
  SHOW(GpuArray_setarray(&vector, &unaligned));
  SHOW(GpuArray_setarray(&gaps, &foreign));
  SHOW(GpuArray_move(&vector, &longer));
  SHOW(GpuArray_move(&frozen, &vector));
  SHOW(GpuArray_move(&vector, &unaligned));
  SHOW(GpuArray_write(&frozen, host, 16));
  SHOW(GpuArray_write(&gaps, host, 16));
  SHOW(GpuArray_read(host, 16, &gaps));
  SHOW(GpuArray_memset(&gaps, 0));
  SHOW(GpuArray_transfer(&foreign, &gaps));
  SHOW(GpuArray_transfer(&foreign, &integers));
  SHOW(GpuArray_concatenate(&made, (const GpuArray *[]){&vector, &vector}, 2, 1, GA_FLOAT));
  SHOW(GpuArray_concatenate(&made, (const GpuArray *[]){&vector, &matrix}, 2, 0, GA_FLOAT));
  SHOW(GpuArray_take1(&frozen, &vector, &indices, 1));
  SHOW(GpuArray_take1(&vector, &unaligned, &indices, 1));
  SHOW(GpuArray_take1(&gaps, &vector, &indices, 1));
  SHOW(GpuArray_take1(&longer, &vector, &indices, 1));
  SHOW(GpuArray_take1(&vector, &matrix, &indices, 1));
  SHOW(GpuArray_maxandargmax(&scalar, &whole_number, &vector, 0, (unsigned[]){0}));
  SHOW(GpuArray_maxandargmax(&scalar, &whole_number, &vector, 1, (unsigned[]){1}));
  SHOW(GpuArray_maxandargmax(&scalar, &whole_number, &matrix, 2, (unsigned[]){0, 0}));
}

static void blas(void) {
  const cb_transpose as_is = cb_no_trans;
  GpuArray square = zeros(context, GA_FLOAT, 2, SIZES(4, 4));
  GpuArray counts = zeros(context, GA_INT, 2, SIZES(4, 4));
  GpuArray doubles = zeros(context, GA_DOUBLE, 1, SIZES(4));
  GpuArray stacked = zeros(context, GA_INT, 3, SIZES(2, 3, 3));
  SHOW(GpuArray_rdot(&integers, &integers, &whole_number, 0));
  SHOW(GpuArray_rdot(&vector, &matrix, &scalar, 0));
  SHOW(GpuArray_rdot(&vector, &longer, &scalar, 0));
  SHOW(GpuArray_rdot(&vector, &unaligned, &scalar, 0));
  SHOW(GpuArray_rgemv(as_is, 1, &counts, &integers, 0, &integers, 0));
  SHOW(GpuArray_rgemv(as_is, 1, &square, &doubles, 0, &vector, 0));
  SHOW(GpuArray_rgemv(as_is, 1, &square, &longer, 0, &vector, 0));
  SHOW(GpuArray_rgemm(as_is, as_is, 1, &counts, &counts, 0, &counts, 0));
  SHOW(GpuArray_rgemm(as_is, as_is, 1, &matrix, &matrix, 0, &square, 0));
  SHOW(GpuArray_rger(1, &integers, &integers, &counts, 0));
  SHOW(GpuArray_rger(1, &vector, &longer, &square, 0));
  SHOW(GpuArray_rgemmBatch_3d(as_is, as_is, 1, &stacked, &stacked, 0, &stacked, 0));
  SHOW(GpuArray_rgemmBatch_3d(as_is, as_is, 1, &cube, &cube, 0, &cube, 0));
  SHOW(gpublas_sgemmBatch(cb_row, as_is, as_is, 1, 1, 1, 1, &square.data, SIZES(0), 1, &square.data,
                          SIZES(0), 1, 0, &vector.data, SIZES(0), 1, 1, 7));
}

int main(void) {
  // The text of GA_SYS_ERROR is that of errno.
  for (int code = -1; code <= GA_LOAD_ERROR; code++)
    if (code != GA_SYS_ERROR)
      printf("gpuarray_error_str(%d): %s\n", code, gpuarray_error_str(code));
  need(open_device(&context, 0, 0));
  need(open_device(&elsewhere, 0, 0));
  vector = zeros(context, GA_FLOAT, 1, SIZES(4));
  longer = zeros(context, GA_FLOAT, 1, SIZES(9));
  matrix = zeros(context, GA_FLOAT, 2, SIZES(3, 4));
  cube = zeros(context, GA_FLOAT, 3, SIZES(2, 3, 4));
  scalar = zeros(context, GA_FLOAT, 0, SIZES(0));
  whole_number = zeros(context, GA_LONG, 0, SIZES(0));
  integers = zeros(context, GA_INT, 1, SIZES(4));
  indices = zeros(context, GA_LONG, 1, SIZES(4));
  foreign = zeros(elsewhere, GA_FLOAT, 1, SIZES(4));
  gaps = four_of_longer(0, 8, 1);
  frozen = four_of_longer(0, 4, 0);
  unaligned = four_of_longer(1, 4, 1);
  contexts_and_buffers();
  kernels();
  arrays();
  blas();
  // 0.7.6 does not wait at exit, where PoCL would crash if it were still compiling a queued kernel.
  need(GpuArray_read(host, 16, &vector));
  need(GpuArray_read(host, 16, &foreign));
  return 0;
}
