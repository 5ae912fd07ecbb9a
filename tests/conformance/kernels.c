/** @file The kernel API of kernel.h: building, arguments and calls. */
#include "harness/harness.h"

static const int one_buffer[] = {GA_BUFFER};
static const int axpy_types[] = {GA_SIZE, GA_FLOAT, GA_BUFFER, GA_BUFFER};

static int init_basic(GpuKernel *k, const char *name, int flags) {
  return GpuKernel_init(k, context, 1, LIST(read_file(data_file("basic.cl"), NULL)), NULL, name, 4,
                        axpy_types, flags, NULL);
}

static uint32_t result_of(GpuKernel *k) {
  gpudata *out = zeros(4);
  OK(call_once(k, ARGS(out)));
  return first_word(out);
}

TEST(axpy_matches_a_loop_on_the_host) {
  enum { N = 100003 };
  float *x = host_memory(N * sizeof *x);
  float *y = host_memory(N * sizeof *y);
  for (int i = 0; i < N; i++) x[i] = (float)i, y[i] = (float)(i % 7);
  gpudata *result = buffer_of(y, N * sizeof *y);
  GpuKernel *k = empty_kernel();
  OK(init_basic(k, "axpy", 0));
  OK(GpuKernel_setarg(k, 0, SIZE(N)));
  OK(GpuKernel_setarg(k, 1, &(float){2}));
  OK(GpuKernel_setarg(k, 2, buffer_of(x, N * sizeof *x)));
  OK(GpuKernel_setarg(k, 3, result));
  run(k, N, NULL);
  for (int i = 0; i < N; i++) y[i] += 2 * x[i];
  assert_true(memcmp(contents(result), (void *)y, N * sizeof *y) == 0);
  assert_ptr_equal(GpuKernel_context(k), context);
  GpuKernel_clear(k);
  assert_null(k->k);
}

TEST(strings_are_joined_end_to_end) {
  const char **pieces = LIST("#include \"cluda.h\"\nKERNEL void val", "ue(GLOBAL_MEM ga_uint *out)",
                             "", " { *out = 1; }\n");
  GpuKernel *k = empty_kernel();
  OK(GpuKernel_init(k, context, 4, pieces, NULL, "value", 1, one_buffer, 0, NULL));
  assert_int_equal(result_of(k), 1);

  char *log = "untouched";
  const size_t lengths[] = {0, strlen(pieces[1]), 0, 0};
  pieces[1] = format("%s, and text past its length", pieces[1]);
  k = empty_kernel();
  OK(GpuKernel_init(k, context, 4, pieces, lengths, "value", 1, one_buffer, 0, &log));
  assert_null(log);
  assert_int_equal(result_of(k), 1);
}

static GpuKernel *value_kernel(const char *source) {
  GpuKernel *k = empty_kernel();
  OK(GpuKernel_init(k, context, 1, &source, NULL, "value", 1, one_buffer, 0, NULL));
  return k;
}

TEST(a_source_that_is_built_again_gives_a_fresh_handle) {
  GpuKernel *first = value_kernel(VALUE_KERNEL("1"));
  OK(GpuKernel_setarg(first, 0, zeros(4)));
  gpucache_info *before = SIZED(gpucache_info), *after = SIZED(gpucache_info);
  OK(gpuprogram_cache_info(before));
  GpuKernel *second = value_kernel(VALUE_KERNEL("1"));
  OK(gpuprogram_cache_info(after));
  CHECK(after->memory_hits == before->memory_hits, "it was loaded again");
  FAILS(call_once(second, NULL), GA_VALUE_ERROR, "argument 0");
  GpuKernel_clear(first);
  assert_int_equal(result_of(second), 1);
  FAILS(GpuKernel_init(first, context, 1, LIST(VALUE_KERNEL("1")), NULL, "value", 1,
                       (int[]){GA_FLOAT}, 0, NULL),
        GA_VALUE_ERROR);
}

TEST(a_source_that_is_built_again_sees_its_changed_header) {
  const char *source = format("#include \"%s\"\n" VALUE_KERNEL("N"), scratch("n.h"));
  for (int n = 1; n <= 2; n++) {
    write_text(scratch("n.h"), format("#define N %d\n", n));
    assert_int_equal(result_of(value_kernel(source)), n);
  }
}

TEST(a_source_that_is_built_again_has_variables_of_its_own) {
  skip_unless(takes_cuda(), "OpenCL C 1.2 has no variables that a kernel can change");
  for (int turn = 0; turn < 2; turn++)
    assert_int_equal(result_of(value_kernel("__device__ int n;\n" VALUE_KERNEL("++n"))), 1);
}

TEST(an_empty_list_of_types_is_refused_only_at_a_launch) {
  GpuKernel *k = empty_kernel();
  OK(GpuKernel_init(k, context, 1, LIST(VALUE_KERNEL("1")), NULL, "value", 0, NULL, 0, NULL));
  FAILS(call_once(k, ARGS(NULL)), GA_VALUE_ERROR, "1 parameters", "has 0");
}

TEST(compile_error_gives_the_log_with_the_users_line) {
  const char **pieces = LIST("#include \"cluda.h\"\n\n\n", "KERNEL void value() {\n\n\n",
                             "  undeclared_name = 1;\n}\n");
  GpuKernel k;
  memset(&k, 0xff, sizeof k);
  char *log = NULL;
  FAILS(GpuKernel_init(&k, context, 3, pieces, NULL, "value", 0, NULL, 0, &log), GA_IMPL_ERROR);
  CONTAINS(defer(free, log), "undeclared_name", on_cuda() ? "(7)" : ":7:");
  CONTAINS(GpuKernel_error(&k, GA_IMPL_ERROR), "undeclared_name");
  assert_memory_equal(&k, empty_kernel(), sizeof k);
  OK(init_basic(empty_kernel(), "axpy", 0));
}

TEST(unknown_kernel_is_named_beside_the_known_ones) {
  FAILS(init_basic(empty_kernel(), "saxpby", 0), GA_VALUE_ERROR, "saxpby", "blend");
}

TEST(use_flags_are_met_or_refused) {
  const int own = takes_cuda() ? GA_USE_CUDA : GA_USE_OPENCL;
  OK(init_basic(empty_kernel(), "axpy", GA_USE_SMALL | GA_USE_HALF | GA_USE_COMPLEX | own));
  FAILS(init_basic(empty_kernel(), "axpy", own ^ (GA_USE_CUDA | GA_USE_OPENCL)), GA_DEVSUP_ERROR);
  FAILS(init_basic(empty_kernel(), "axpy", GA_USE_DOUBLE),
        property(GA_DEVICE_DOUBLE_PRECISION) ? GA_NO_ERROR : GA_DEVSUP_ERROR);
}

TEST(native_source_needs_no_dialect) {
  const char *source = takes_cuda() ? "extern \"C\" __global__ void value(unsigned *o) { *o = 3; }"
                                    : "__kernel void value(__global uint *o) { *o = 3; }";
  assert_int_equal(value_of(build(SOURCE(STRING(source)))), 3);
}

TEST(bare_handle_does_what_the_struct_does) {
  int code = -1;
  gpukernel *k = gpukernel_init(context, 1, LIST(read_file(data_file("basic.cl"), NULL)), NULL,
                                "axpy", 4, axpy_types, 0, &code, NULL);
  OK(code);
  gpukernel_retain(k);
  gpukernel_release(k);
  gpudata *y = buffer_of(&(float){3}, 4);
  void **args = ARGS(SIZE(1), &(float){2}, y, y);
  for (unsigned int i = 0; i < 4; i++) OK(gpukernel_setarg(k, i, args[i]));
  OK(gpukernel_call(k, 1, SIZE(1), SIZE(1), 0, NULL));
  assert_true(*(float *)contents(y) == 9);

  unsigned int count = 0;
  const int *types = NULL;
  gpucontext *owner = NULL;
  size_t most = 0;
  size_t multiple = 0;
  OK(gpukernel_property(k, GA_KERNEL_PROP_NUMARGS, &count));
  OK(gpukernel_property(k, GA_KERNEL_PROP_TYPES, (void *)&types));
  OK(gpukernel_property(k, GA_KERNEL_PROP_CTX, &owner));
  OK(gpukernel_property(k, GA_KERNEL_PROP_MAXLSIZE, &most));
  OK(gpukernel_property(k, GA_KERNEL_PROP_PREFLSIZE, &multiple));
  assert_int_equal(count, 4);
  assert_memory_equal(types, axpy_types, sizeof axpy_types);
  assert_true(owner == context && gpukernel_context(k) == context);
  assert_in_range(most, multiple, property(GA_DEVICE_MAX_THREADS_PER_BLOCK));
  assert_true(multiple > 0);
  gpukernel_release(k);
}

TEST(setarg_copies_a_scalar_and_keeps_a_buffer_alive) {
  GpuKernel *k = kernel("axpy");
  gpudata *x = gpudata_alloc(context, 4, &(float){5}, GA_BUFFER_INIT, NULL);
  gpudata *y = zeros(4);
  float a = 2;
  void **args = ARGS(SIZE(1), &a, x, y);
  for (unsigned int i = 0; i < 4; i++) OK(GpuKernel_setarg(k, i, args[i]));
  a = 100;
  gpudata_release(x);
  zeros(4);
  OK(call_once(k, NULL));
  assert_true(*(float *)contents(y) == 10);
}

TEST(handles_to_one_kernel_have_their_own_arguments) {
  GpuKernel *handles[] = {kernel("add"), kernel("add")};
  gpudata *outs[] = {zeros(4), zeros(4)};
  for (uint32_t i = 0; i < 2; i++) {
    OK(GpuKernel_setarg(handles[i], 0, SIZE(1)));
    OK(GpuKernel_setarg(handles[i], 1, UINT(i + 1)));
    OK(GpuKernel_setarg(handles[i], 2, outs[i]));
  }
  for (int i = 0; i < 4; i++) OK(call_once(handles[i % 2], NULL));
  assert_int_equal(first_word(outs[0]), 2);
  assert_int_equal(first_word(outs[1]), 4);
}

TEST(list_of_arguments_is_for_one_launch_alone) {
  GpuKernel *k = kernel("add");
  gpudata *kept = zeros(4);
  gpudata *passing = zeros(4);
  void **args = ARGS(SIZE(1), UINT(1), kept);
  for (unsigned int i = 0; i < 3; i++) OK(GpuKernel_setarg(k, i, args[i]));
  OK(call_once(k, NULL));
  OK(call_once(k, ARGS(SIZE(1), UINT(50), passing)));
  OK(call_once(k, NULL));
  assert_int_equal(first_word(kept), 2);
  assert_int_equal(first_word(passing), 50);
}

TEST(bad_argument_is_named) {
  GpuKernel *k = kernel("axpy");
  gpudata *foreign = buffer_in(new_context(device_id), 4, NULL, 0);
  OK(GpuKernel_setarg(k, 0, SIZE(1)));
  FAILS(call_once(k, NULL), GA_VALUE_ERROR, "axpy", "argument 1");
  FAILS(GpuKernel_setarg(k, 7, SIZE(1)), GA_VALUE_ERROR, "axpy", "7", "4");
  FAILS(call_once(k, ARGS(SIZE(1), &(float){1}, foreign, zeros(4))), GA_VALUE_ERROR, "axpy",
        "argument 2 (x)", "const float *", "another context");
  FAILS(GpuKernel_setarg(k, 2, foreign), GA_VALUE_ERROR, "another context");
}

TEST(bad_shape_is_refused_and_nothing_runs) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4);
  void **args = ARGS(SIZE(1), UINT(1), out);
  const size_t *ones = SIZES(1, 1, 1, 1);
  const size_t most = attribute(k, GA_KERNEL_MAX_THREADS_PER_BLOCK);
  FAILS(GpuKernel_call(k, 0, ones, ones, 0, args), GA_VALUE_ERROR, "dimensions");
  FAILS(GpuKernel_call(k, 4, ones, ones, 0, args), GA_VALUE_ERROR, "4", "dimensions");
  FAILS(GpuKernel_call(k, 1, SIZE(0), ones, 0, args), GA_VALUE_ERROR);
  FAILS(GpuKernel_call(k, 2, ones, SIZES(1, 0), 0, args), GA_VALUE_ERROR);
  const size_t largest = (size_t)property(GA_DEVICE_MAX_THREADS_PER_BLOCK);
  FAILS(GpuKernel_call(k, 2, ones, SIZES(largest, 2), 0, args), GA_VALUE_ERROR, "limit of",
        format("%zu threads", 2 * largest));
  FAILS(GpuKernel_call(k, 2, ones, SIZES(4 * GIB, 4 * GIB), 0, args), GA_VALUE_ERROR);
  FAILS(GpuKernel_call(k, 1, SIZE(SIZE_MAX), SIZE(2), 0, args), GA_VALUE_ERROR);
  for (int d = 0; d < 3; d++) {
    size_t shape[] = {1, 1, 1};
    shape[d] = (size_t)property(GA_DEVICE_MAX_GRID_X + d) + 1;
    FAILS(GpuKernel_call(k, 3, shape, ones, 0, args), GA_VALUE_ERROR, format("%zu", shape[d] - 1));
    shape[d] = (size_t)property(GA_DEVICE_MAX_BLOCK_X + d) + 1;
    FAILS(GpuKernel_call(k, 3, ones, shape, 0, args), GA_VALUE_ERROR, format("%zu", shape[d]));
  }
  OK(GpuKernel_call(k, 1, ones, &most, 0, args));
  assert_int_equal(first_word(out), 1);
}
