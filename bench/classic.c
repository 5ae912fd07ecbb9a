/**
 * @file A client of libgpuarray 0.7.6, which is built against that library and run on both.
 *
 * It lists its rows. Then it answers each line "ROW CALLS" with the seconds that one call took, or
 * for no calls with a hash of the result. The numbers are small integers, so every sum is exact.
 * classic.py drives it. What it allocates lasts as long as the process.
 */
#include <gpuarray/blas.h>
#include <gpuarray/error.h>
#include <gpuarray/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static gpucontext *context;
static size_t side;
static GpuArray a, b, out, bytes, vector, vector_out, indices, total, tiny, tiny_out;
static GpuArray a_turned, b_turned, a_stack, b_stack, out_stack, positions, made;
static GpuKernel axpy;
static GpuElemwise *add;
static float *host;

static void check(int code) {
  if (code == GA_NO_ERROR) return;
  fprintf(stderr, "%s\n", gpucontext_error(context, code));
  exit(EXIT_FAILURE);
}

static size_t size_of(const GpuArray *array) {
  size_t size = GpuArray_ITEMSIZE(array);
  for (unsigned int axis = 0; axis < array->nd; axis++) size *= array->dimensions[axis];
  return size;
}

/** `salt` is a size that no array has. It makes new machine code, which no driver has cached. */
static void build(GpuKernel *kernel, const char *salt) {
  const char *source[] = {"#include \"cluda.h\"\n"
                          "KERNEL void axpy(ga_size n, float a, GLOBAL_MEM const float *x,\n"
                          "                 GLOBAL_MEM float *y) {\n"
                          "  ga_size step = GDIM_0 * LDIM_0;\n"
                          "  if (n == ",
                          salt,
                          ") return;\n"
                          "  for (ga_size i = GID_0 * LDIM_0 + LID_0; i < n; i += step)\n"
                          "    y[i] += a * x[i];\n"
                          "}\n"};
  const int types[] = {GA_SIZE, GA_FLOAT, GA_BUFFER, GA_BUFFER};
  check(GpuKernel_init(kernel, context, 3, source, NULL, "axpy", 4, types, 0, NULL));
}

static GpuArray *launch(GpuArray *x, GpuArray *y) {
  size_t n = size_of(x) / sizeof(float), gs = 0, ls = 0;
  float factor = 2;
  void *args[] = {&n, &factor, x->data, y->data};
  check(GpuKernel_sched(&axpy, n, &gs, &ls));
  check(GpuKernel_call(&axpy, 1, &gs, &ls, 0, args));
  return y;
}

static GpuArray *sum(GpuArray *result, GpuArray *x, GpuArray *y) {
  if (!add) {
    gpuelemwise_arg variables[] = {
        {"z", GA_FLOAT, GE_WRITE}, {"x", GA_FLOAT, GE_READ}, {"y", GA_FLOAT, GE_READ}};
    add = GpuElemwise_new(context, "", "z = x + y", 3, variables, 2, 0);
    if (!add) check(GA_MISC_ERROR);
  }
  void *args[] = {result, x, y};
  check(GpuElemwise_call(add, args, GE_BROADCAST | GE_PADSHAPE));
  return result;
}

static GpuArray *rebuild(const char *salt) {
  GpuKernel_clear(&axpy);
  build(&axpy, salt);
  return launch(&tiny, &tiny_out);
}

static GpuArray *build_new(void) {
  static int builds;
  char salt[64];
  snprintf(salt, sizeof salt, "%ld%d%d", (long)time(NULL) % 1000000, getpid(), builds++);
  return rebuild(salt);
}

static GpuArray *fresh(void) {
  GpuArray_clear(&made);
  return &made;
}

static GpuArray *after(int code, GpuArray *result) {
  check(code);
  return result;
}

static GpuArray *write_to(GpuArray *array) {
  return after(GpuArray_write(array, host, size_of(array)), array);
}

static GpuArray *read_from(GpuArray *array) {
  return after(GpuArray_read(host + side * side, size_of(array), array), array);
}

static GpuArray *product(GpuArray *x, GpuArray *y, GpuArray *result) {
  return after(GpuArray_rgemm(cb_no_trans, cb_no_trans, 1, x, y, 0, result, 0), result);
}

static GpuArray *argmax(unsigned int axis) {
  return after(GpuArray_maxandargmax(&vector_out, &positions, &a, 1, &axis), &positions);
}

/** Each row is a name, and an expression that does the work and gives the array of its result. */
#define ROWS(ROW)                                                                                  \
  ROW("schedule and launch, small", launch(&tiny, &tiny_out))                                      \
  ROW("schedule and launch", launch(&a, &out))                                                     \
  ROW("build a new source, and launch", build_new())                                               \
  ROW("build a known source, and launch", rebuild("1"))                                            \
  ROW("zeros, small",                                                                              \
      after(GpuArray_zeros(fresh(), context, GA_FLOAT, 2, tiny.dimensions, GA_C_ORDER), &made))    \
  ROW("view, transposed", after(GpuArray_transpose(fresh(), &tiny, NULL), &made))                  \
  ROW("view, sliced", after(GpuArray_index(fresh(), &tiny, starts, stops, steps), &made))          \
  ROW("view, reshaped", after(GpuArray_reshape(fresh(), &tiny, 1, flat, GA_C_ORDER, 1), &made))    \
  ROW("write, small", write_to(&tiny_out))                                                         \
  ROW("write", write_to(&out))                                                                     \
  ROW("read, small", read_from(&tiny))                                                             \
  ROW("read", read_from(&a))                                                                       \
  ROW("copy, small", after(GpuArray_copy(fresh(), &tiny, GA_C_ORDER), &made))                      \
  ROW("copy", after(GpuArray_move(&out, &a), &out))                                                \
  ROW("copy, transposed", after(GpuArray_setarray(&out, &a_turned), &out))                         \
  ROW("cast to int8", after(GpuArray_move(&bytes, &a), &bytes))                                    \
  ROW("a + b, small", sum(&tiny_out, &tiny, &tiny))                                                \
  ROW("a + b", sum(&out, &a, &b))                                                                  \
  ROW("a + b.T", sum(&out, &a, &b_turned))                                                         \
  ROW("a + row", sum(&out, &a, &vector))                                                           \
  ROW("take1", after(GpuArray_take1(&out, &a, &indices, 0), &out))                                 \
  ROW("concatenate", after(GpuArray_concatenate(fresh(), both, 2, 1, GA_FLOAT), &made))            \
  ROW("max and argmax, axis 0", argmax(0))                                                         \
  ROW("max and argmax, axis 1", argmax(1))                                                         \
  ROW("BLAS dot", after(GpuArray_rdot(&vector, &vector, &total, 0), &total))                       \
  ROW("BLAS gemv",                                                                                 \
      after(GpuArray_rgemv(cb_no_trans, 1, &a, &vector, 0, &vector_out, 0), &vector_out))          \
  ROW("BLAS ger", after(GpuArray_rger(1, &vector, &vector, &out, 0), &out))                        \
  ROW("BLAS gemm, small", product(&tiny, &tiny, &tiny_out))                                        \
  ROW("BLAS gemm", product(&a, &b_turned, &out))                                                   \
  ROW("BLAS gemm, batches of 64 x 64",                                                             \
      after(                                                                                       \
          GpuArray_rgemmBatch_3d(cb_no_trans, cb_trans, 1, &a_stack, &b_stack, 0, &out_stack, 0),  \
          &out))

static GpuArray *run(long row) {
  static const ssize_t starts[] = {1, 0}, stops[] = {31, 32}, steps[] = {1, 2};
  static const size_t flat[] = {1024};
  static const GpuArray *both[] = {&a, &b};
#define RUN(name, work)                                                                            \
  if (row-- == 0) return work;
  ROWS(RUN)
  exit(EXIT_FAILURE);
}

static void make(GpuArray *array, int typecode, unsigned int nd, size_t length) {
  const size_t shape[] = {length, length};
  check(GpuArray_zeros(array, context, typecode, nd, shape, GA_C_ORDER));
}

static void randomize(GpuArray *array) {
  static uint32_t state = 1;
  for (size_t i = 0; i < size_of(array) / sizeof(float); i++) {
    state = state * 1664525 + 1013904223;
    host[i] = (float)(1 + (state >> 16) % 50);
  }
  write_to(array);
}

static void make_arrays(void) {
  host = malloc(4 * side * side * sizeof(float));
  if (!host) check(GA_MEMORY_ERROR);
  make(&indices, GA_LONG, 1, side);
  for (size_t i = 0; i < side; i++) ((int64_t *)host)[i] = (int64_t)(i * 37 % side);
  write_to(&indices);
  make(&positions, GA_LONG, 1, side);
  make(&total, GA_FLOAT, 0, 0);
  make(&bytes, GA_BYTE, 2, side);
  GpuArray *pairs[][2] = {{&tiny, &tiny_out}, {&vector, &vector_out}, {&a, &out}, {&b, NULL}};
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 2 && pairs[i][j]; j++)
      make(pairs[i][j], GA_FLOAT, i == 1 ? 1 : 2, i == 0 ? 32 : side);
    randomize(pairs[i][0]);
  }
  const size_t stack[] = {side * side / 4096, 64, 64};
  check(GpuArray_transpose(&a_turned, &a, NULL));
  check(GpuArray_transpose(&b_turned, &b, NULL));
  check(GpuArray_reshape(&a_stack, &a, 3, stack, GA_C_ORDER, 1));
  check(GpuArray_reshape(&b_stack, &b, 3, stack, GA_C_ORDER, 1));
  check(GpuArray_reshape(&out_stack, &out, 3, stack, GA_C_ORDER, 1));
}

/** Runs a row once, from outputs of zeros. */
static uint64_t hash_of(long row) {
  check(GpuArray_memset(&out, 0));
  check(GpuArray_memset(&tiny_out, 0));
  check(GpuArray_memset(&vector_out, 0));
  GpuArray copy;
  check(GpuArray_copy(&copy, run(row), GA_C_ORDER));
  uint32_t *result = (uint32_t *)(host + side * side);
  const size_t size = size_of(&copy);
  check(GpuArray_read(result, size, &copy));
  uint64_t hash = size;
  for (size_t i = 0; i < size / sizeof *result; i++) hash = hash * 1099511628211U + result[i];
  GpuArray_clear(&copy);
  return hash;
}

static double seconds_of(long row, long calls) {
  struct timespec start, end;
  check(GpuArray_sync(run(row)));
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long call = 1; call < calls; call++) run(row);
  check(GpuArray_sync(run(row)));
  clock_gettime(CLOCK_MONOTONIC, &end);
  return ((double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec)) /
         (double)calls;
}

/** The arguments are BACKEND PLATFORM DEVICE SIDE, and SIDE is a multiple of 64. */
int main(int argc, char **argv) {
  if (argc != 5) return EXIT_FAILURE;
  const int platform = (int)strtol(argv[2], NULL, 10), device = (int)strtol(argv[3], NULL, 10);
  side = strtoul(argv[4], NULL, 10);
  gpucontext_props *props = NULL;
  check(gpucontext_props_new(&props));
  check(strcmp(argv[1], "cuda") == 0 ? gpucontext_props_cuda_dev(props, device)
                                     : gpucontext_props_opencl_dev(props, platform, device));
  check(gpucontext_init(&context, argv[1], props));
  make_arrays();
  build(&axpy, "1");

  setvbuf(stdout, NULL, _IOLBF, 0);
#define NAME(name, work) name ";"
  puts(ROWS(NAME));
  for (char line[64], *rest; fgets(line, sizeof line, stdin);) {
    const long row = strtol(line, &rest, 10), calls = strtol(rest, NULL, 10);
    if (calls == 0)
      printf("%llx\n", (unsigned long long)hash_of(row));
    else
      printf("%g\n", seconds_of(row, calls));
  }
  return EXIT_SUCCESS;
}
