/** @file The CUDA plugin on cards, drivers and failures that only the fake can show. */
#include "harness/harness.h"

#include <cuda.h>
#include <dlfcn.h>
#include <gpuarray/buffer_blas.h>
#include <link.h>

static uint32_t add_five(gpucontext *ctx) {
  gpuprogram *program = NULL;
  GpuKernel *k = empty_kernel();
  gpudata *out = buffer_in(ctx, 4, UINT(1), 0);
  OK(gpuprogram_build(&program, ctx, SOURCE(.path = data_file("basic.cl"))));
  OK(GpuKernel_from_program(k, program, "add", 0));
  gpuprogram_release(program);
  OK(call_once(k, ARGS(SIZE(1), UINT(5), out)));
  return first_word(out);
}

CHILD(launches_on_two_cards) {
  assert_int_equal(add_five(context), 6);
  assert_int_equal(add_five(new_context("cuda1")), 6);
}

TEST(oldest_driver_launches_on_cards_of_two_kinds) {
  RUN_CHILD("launches_on_two_cards", "FAKE_CUDA_VERSION=11040", "FAKE_CUDA_CARDS=90 75");
}

/** A saved program has its cubin in one piece, and what follows that does no harm. */
static const char *cubin_of(const char *name) {
  size_t size = 0;
  OK(gpuprogram_save(build_file(name), scratch("saved")));
  const char *saved = read_file(scratch("saved"), &size);
  const char *cubin = memmem(saved, size, "\177ELF", 4);
  return write_bytes(scratch("cubin"), cubin, saved + size - cubin);
}

static int try_load(const char *path) {
  gpuprogram *program = NULL;
  const int code = gpuprogram_load(&program, context, path, 0);
  gpuprogram_release(program);
  return code;
}

CHILD(cannot_list_a_cubin) {
  FAILS(try_load(scratch("cubin")), GA_DEVSUP_ERROR, "12.4", "CUDA 12.2");
}
CHILD(cannot_run_a_cubin) {
  FAILS(try_load(scratch("cubin")), GA_VALUE_ERROR, "another device", "sm_80");
}

TEST(cubin_runs_where_the_card_suits_and_the_driver_can_list_it) {
  skip_unless(CUDA_VERSION >= 12040, "the fake was built with an older cuda.h");
  gpudata *out = zeros(4);
  OK(call_once(kernel_of(load(cubin_of("basic.cl")), "add"), ARGS(SIZE(1), UINT(5), out)));
  assert_int_equal(first_word(out), 5);
  RUN_CHILD("cannot_list_a_cubin", "FAKE_CUDA_VERSION=12020");
  RUN_CHILD("cannot_run_a_cubin", "FAKE_CUDA_CARDS=80");
}

static void release_graph(void *graph) { gpugraph_release(graph); }

TEST(step_of_a_graph_stays_cooperative_when_it_changes) {
  GpuKernel *k = kernel_of(build_file("native.cu"), "rendezvous");
  void **args = ARGS(zeros(4), zeros(12));
  gpudata *seen = zeros(12);
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  defer(release_graph, graph);
  OK(GpuKernel_launch(k,
                      LAUNCH(.flags = GA_LAUNCH_COOPERATIVE, .grid = {3}, .block = {1},
                             .args = args, .arg_count = 2),
                      NULL));
  OK(gpugraph_end(graph));
  OK(gpugraph_setarg(graph, 0, 1, seen));
  OK(gpugraph_launch(graph, NULL));
  assert_int_equal(first_word(seen), 3);
}

static void clear_array(void *array) { GpuArray_clear(array); }

static GpuArray *new_array(int typecode, unsigned int nd, ga_order order) {
  GpuArray *array = defer(clear_array, host_memory(sizeof *array));
  OK(GpuArray_empty(array, context, typecode, nd, SIZES(700, 700), order));
  return array;
}

/** Their results are not known here: the fake checks the launches. */
TEST(array_kernels_get_the_arguments_and_shapes_that_their_cubins_allow) {
  GpuArray *matrix = new_array(GA_FLOAT, 2, GA_C_ORDER);
  OK(GpuArray_setarray(matrix, new_array(GA_SHORT, 2, GA_F_ORDER)));
  OK(GpuArray_reduce_axes(new_array(GA_FLOAT, 1, GA_C_ORDER), matrix, GA_REDUCE_SUM, 1, UINT(0)));
  OK(GpuArray_cumsum(new_array(GA_FLOAT, 2, GA_C_ORDER), matrix, 1));
}

CHILD(meets_a_fatal_error) {
  OK(call_once(kernel("add"), ARGS(SIZE(1), UINT(1), zeros(4))));
  FAILS(gpucontext_sync(context), GA_RUN_ERROR, "must restart", setting("FAKE_CUDA_KERNEL_FAULT"));
  close_context();
}

TEST(every_fatal_error_says_that_the_process_must_restart) {
  // Those of which cuda.h says so.
  for (const char **code =
           LIST("226", "700", "702", "710", "714", "715", "716", "717", "718", "719", "721", "810");
       *code; code++)
    RUN_CHILD("meets_a_fatal_error", format("FAKE_CUDA_KERNEL_FAULT=%s", *code));
}

/** The fake ends the process if the block goes first. */
TEST(memory_is_freed_only_after_its_work) {
  void *pinned = NULL;
  gpudata *buffer = gpudata_alloc(context, 4, UINT(7), GA_BUFFER_INIT, NULL);
  OK(gpucontext_alloc_pinned(context, 4, &pinned));
  OK(gpudata_read_async(pinned, buffer, 0, 4, NULL));
  OK(gpucontext_free_pinned(context, pinned));

  gpudata *out = zeros(4);
  CUdeviceptr address = (CUdeviceptr)native_memory(buffer);
  blend_after(0.01, buffer, out, ORDER(.stream = new_stream()));
  gpudata_release(buffer);
  OK(gpucontext_clear_pool(context));
  unsigned type = 1;
  cuPointerGetAttributes(1, &(CUpointer_attribute){CU_POINTER_ATTRIBUTE_MEMORY_TYPE}, ARGS(&type),
                         address);
  assert_int_equal(type, 0);
  assert_int_equal(first_word(out), 8);
}

TEST(pool_is_cleared_with_no_wait_for_the_whole_context) {
  gpudata *buffer = gpudata_alloc(context, 4, NULL, 0, NULL);
  OK(gpudata_memset_async(buffer, 0, 4, 0, NULL));
  gpudata_release(buffer);
  setenv("FAKE_CUDA_CAPTURING", "1", 1);
  OK(gpucontext_clear_pool(context));
  unsetenv("FAKE_CUDA_CAPTURING");
}

/** Each fill would be a race that the fake reports, were it not ordered with the one before. */
CHILD(shares_with_a_stream_that_it_does_not_know) {
  CUcontext primary = NULL;
  CUstream theirs = NULL;
  gpudata *view = NULL;
  gpudata *buffer = gpudata_alloc(context, 4, NULL, 0, NULL);
  const CUdeviceptr address = (CUdeviceptr)native_memory(buffer);
  cuDevicePrimaryCtxRetain(&primary, 0);
  cuCtxPushCurrent(primary);
  cuStreamCreate(&theirs, CU_STREAM_NON_BLOCKING);

  OK(gpudata_shared_view(&view, buffer, NULL, GA_SHARE_LENT | GA_SHARE_ANY_STREAM));
  cuMemsetD8Async(address, 1, 4, theirs);
  OK(gpudata_memset_async(buffer, 0, 3, 2, NULL));
  cuMemsetD8Async(address, 3, 2, theirs);
  gpudata_release(view);
  gpudata_release(buffer);
  gpudata *next = gpudata_alloc(context, 4, NULL, 0, NULL);
  OK(gpudata_memset_async(next, 0, 1, 4, NULL));
  assert_int_equal(native_memory(next), address);
  assert_int_equal(first_word(next), 0x01020304);

  OK(gpudata_shared_view(&view, next, NULL, GA_SHARE_LENT));
  cuMemsetD8Async(address, 5, 4, theirs);
  gpudata_release(view);
  gpudata_release(next);
  OK(gpucontext_clear_pool(context));

  // This block is still in the pool when the context closes.
  buffer = gpudata_alloc(context, 4, NULL, 0, NULL);
  OK(gpudata_shared_view(&view, buffer, NULL, GA_SHARE_LENT));
  cuMemsetD8Async((CUdeviceptr)native_memory(buffer), 6, 4, theirs);
  gpudata_release(view);
  gpudata_release(buffer);

  cuStreamDestroy(theirs);
  cuCtxPopCurrent(NULL);
  cuDevicePrimaryCtxRelease(0);
}

TEST(other_librarys_stream_is_ordered_with_or_without_events_for_a_context) {
  RUN_CHILD("shares_with_a_stream_that_it_does_not_know",
            format("FAKE_CUDA_VERSION=%d", CUDA_VERSION));
  RUN_CHILD("shares_with_a_stream_that_it_does_not_know", "FAKE_CUDA_VERSION=12040");
}

HOST_TEST(targets_sm_88_and_sm_101_are_known) {
  OK(gpuprogram_wait(build(SOURCE(STRING(VALUE_KERNEL("88")), .target = "sm_88"))));
  OK(gpuprogram_wait(build(SOURCE(STRING(VALUE_KERNEL("101")), .target = "sm_101"))));
}

/** A conda prefix with these files, which are no libraries: a failure to load one names it. */
static const char *prefix_with(const char **names) {
  for (; *names; names++) write_text(scratch(format("prefix/lib/%s", *names)), "");
  unsetenv("VIRTUAL_ENV");
  unsetenv("GPUARRAY_NVRTC");
  unsetenv("GPUARRAY_CUBLAS");
  return format("CONDA_PREFIX=%s", scratch("prefix"));
}

CHILD(tries_nvrtc) {
  FAILS(gpuprogram_wait(build_file("basic.cl")), GA_LOAD_ERROR, setting("WANTED"));
}

TEST(card_that_nvrtc_13_has_dropped_gets_12) {
  const char *prefix = prefix_with(LIST("libnvrtc.so.12", "libnvrtc.so.13"));
  RUN_CHILD("tries_nvrtc", prefix, "FAKE_CUDA_CARDS=75", "WANTED=libnvrtc.so.13");
  RUN_CHILD("tries_nvrtc", prefix, "FAKE_CUDA_CARDS=70", "WANTED=libnvrtc.so.12");
  RUN_CHILD("tries_nvrtc", prefix, "FAKE_CUDA_CARDS=90 61", "WANTED=libnvrtc.so.12");
  RUN_CHILD("tries_nvrtc", prefix, "FAKE_CUDA_VERSION=12040", "WANTED=libnvrtc.so.12");
}

TEST(nvrtc_is_found_on_the_loaders_path) {
  prefix_with(LIST("libnvrtc.so.13"));
  RUN_CHILD("tries_nvrtc", "CONDA_PREFIX", format("WANTED=%s", scratch("prefix/lib")),
            format("LD_LIBRARY_PATH=%s:%s", scratch("prefix/lib"), setting("LD_LIBRARY_PATH")));
}

CHILD(builds_for_kepler) {
  FAILS(gpuprogram_wait(build_file("basic.cl")), GA_DEVSUP_ERROR, "sm_30", "GPUARRAY_NVRTC");
}

TEST(card_that_the_only_nvrtc_has_dropped_is_told_the_setting) {
  RUN_CHILD("builds_for_kepler", "FAKE_CUDA_CARDS=30");
}

CHILD(tries_cublas) {
  FAILS(gpublas_setup(context), GA_LOAD_ERROR, "libcublas.so.13");
  FAILS(gpublas_setup(new_context("cuda1")), GA_LOAD_ERROR, "libcublas.so.12", "sm_75",
        "nvidia-cublas-cu12");
}

TEST(card_that_cublas_13_has_dropped_gets_12) {
  RUN_CHILD("tries_cublas", prefix_with(LIST("libcublas.so.12", "libcublas.so.13")),
            "FAKE_CUDA_CARDS=75 70");
}

static int is_nvrtc(struct dl_phdr_info *library, size_t size, void *unused) {
  (void)size, (void)unused;
  return strstr(library->dlpi_name, "/libnvrtc") != NULL;
}

CHILD(takes_a_build_from_the_disk) {
  assert_int_equal(add_five(context), 6);
  assert_false(dl_iterate_phdr(is_nvrtc, NULL));
}

TEST(build_from_the_disk_cache_does_not_load_nvrtc) {
  OK(gpuprogram_wait(build_file("basic.cl")));
  RUN_CHILD("takes_a_build_from_the_disk");
}
