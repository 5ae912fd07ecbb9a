/** @file The three ways to launch, cooperative launch, variables and hints. */
#include "harness/harness.h"

static const size_t grid[] = {2, 3, 4};
static const size_t block[] = {4, 2, 2};
enum { CELLS = 8 * 6 * 8 };

static gpulaunch *whole_volume(gpulaunch *launch) {
  launch->nd = 3;
  memcpy(launch->grid, grid, sizeof grid);
  memcpy(launch->block, block, sizeof block);
  return launch;
}

/** A launch with `args` at the offsets that the kernel reports. */
static gpulaunch *packed(GpuKernel *k, void **args, gpulaunch *launch) {
  gpukernel_info info = {.struct_size = sizeof info};
  OK(GpuKernel_info(k, &info));
  char *bytes = host_memory(info.packed_size);
  for (unsigned int i = 0; i < info.param_count; i++) {
    gpuparam param = {.struct_size = sizeof param};
    OK(GpuKernel_param(k, i, &param));
    memcpy(bytes + param.offset, param.flags & GA_PARAM_POINTER ? (void *)&args[i] : args[i],
           param.size);
  }
  launch->packed = bytes;
  launch->packed_size = info.packed_size;
  return launch;
}

/** Launches by list, packed and staged, on a stream. Staging runs nothing by itself. */
static void launch_three_ways(GpuKernel *k, gpulaunch shape, void **args, size_t count) {
  gpustream *stream = new_stream();
  gpulaunch launch = shape;
  OK(GpuKernel_launch(k, packed(k, args, &launch), ORDER(.stream = stream)));
  launch = shape;
  launch.args = args;
  launch.arg_count = count;
  OK(GpuKernel_launch(k, &launch, ORDER(.stream = stream)));
  OK(GpuKernel_set_stream(k, stream));
  OK(GpuKernel_stage(k, &launch));
  OK(GpuKernel_launch(k, NULL, NULL));
}

TEST(each_way_launches_three_dimensions) {
  gpudata *out = zeros(CELLS * sizeof(uint32_t));
  launch_three_ways(kernel_of(build_file("shapes.cl"), "add_3d"), *whole_volume(LAUNCH()),
                    ARGS(SIZE(8), SIZE(6), SIZE(8), out), 4);
  const uint32_t *got = contents(out);
  for (int i = 0; i < CELLS; i++) assert_int_equal(got[i], 3);
}

TEST(each_way_passes_dynamic_shared_memory) {
  gpudata *data = buffer_of((uint32_t[]){1, 2, 3}, 12);
  launch_three_ways(kernel_of(build_file("shared_memory.cl"), "reverse"),
                    *LAUNCH(.grid = {1}, .block = {2}, .shared = 12), ARGS(UINT(3), data), 2);
  assert_memory_equal(contents(data), ((uint32_t[]){3, 2, 1}), 12);
}

TEST(forgotten_size_of_shared_memory_is_refused) {
  skip_unless(on_opencl(), "in CUDA C++ dynamic shared memory is not a parameter");
  GpuKernel *k = kernel_of(build_file("shared_memory.cl"), "reverse");
  FAILS(call_once(k, ARGS(UINT(3), zeros(12))), GA_VALUE_ERROR, "reverse", "`shared` is 0");
}

TEST(staged_launch_takes_later_arguments) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4000);
  FAILS(GpuKernel_launch(k, NULL, NULL), GA_VALUE_ERROR, "staged");
  OK(GpuKernel_stage(k, LAUNCH(.flags = GA_LAUNCH_SCHEDULE, .n = {1000},
                               .args = ARGS(SIZE(1000), UINT(1), out), .arg_count = 3)));
  FAILS(GpuKernel_stage(k, LAUNCH(.grid = {1}, .block = {MIB})), GA_VALUE_ERROR, "1048576");
  OK(GpuKernel_launch(k, NULL, NULL));
  OK(GpuKernel_setarg(k, 1, UINT(10)));
  OK(GpuKernel_launch(k, NULL, NULL));
  assert_int_equal(((uint32_t *)contents(out))[999], 11);
}

TEST(launch_is_submitted_as_one_block_of_bytes) {
  gpudata *out = zeros(4);
  struct {
    gpucall call;
    gpulaunch launch;
    size_t n;
    uint32_t step;
    gpudata *out;
  } all = {{sizeof all.call, kernel("add"), NULL, sizeof all - sizeof all.call, 0},
           *LAUNCH(.grid = {1}, .block = {1}),
           1,
           5,
           out};
  OK(GpuKernel_submit(&all.call));
  all.call.rest_size -= 8;
  FAILS(GpuKernel_submit(&all.call), GA_VALUE_ERROR, "24", "16");
  all.call.rest_size = sizeof all.launch - 8;
  FAILS(GpuKernel_submit(&all.call), GA_VALUE_ERROR, "whole gpulaunch");
  all.call.rest_size = 0;
  FAILS(GpuKernel_submit(&all.call), GA_VALUE_ERROR, "staged");
  FAILS(GpuKernel_submit(NULL), GA_VALUE_ERROR, "NULL");
  OK(GpuKernel_stage(all.call.kernel,
                     packed(all.call.kernel, ARGS(SIZE(1), UINT(2), out), &all.launch)));
  OK(GpuKernel_submit(&all.call));
  all.call.rest_size = sizeof all - sizeof all.call;
  FAILS(GpuKernel_submit(&all.call), GA_VALUE_ERROR, "names others");
  assert_int_equal(first_word(out), 7);
}

TEST(wrong_number_of_arguments_gives_both_counts) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4);
  void **args = ARGS(SIZE(1), UINT(1), out, out);
  gpulaunch *launch = LAUNCH(.grid = {1}, .block = {1}, .args = args, .arg_count = 2);
  FAILS(GpuKernel_launch(k, launch, NULL), GA_VALUE_ERROR, "add", "3", "2");
  launch->arg_count = 4;
  FAILS(GpuKernel_launch(k, launch, NULL), GA_VALUE_ERROR, "add", "3", "4");
  launch->arg_count = 3;
  FAILS(GpuKernel_launch(k, packed(k, args, launch), NULL), GA_VALUE_ERROR, "packed");
  launch->args = NULL;
  launch->arg_count = 0;
  launch->packed_size = 17;
  FAILS(GpuKernel_launch(k, launch, NULL), GA_VALUE_ERROR, "24", "17");
  assert_int_equal(first_word(out), 0);
}

TEST(struct_of_an_older_header_is_used_as_far_as_it_goes) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4);
  gpulaunch *launch = LAUNCH(.grid = {1}, .block = {1}, .args = ARGS(SIZE(1), UINT(1), out),
                             .arg_count = 3, .packed = "past the end", .packed_size = 1);
  launch->struct_size = offsetof(gpulaunch, packed);
  OK(GpuKernel_launch(k, launch, NULL));
  assert_int_equal(first_word(out), 1);

  gpukernel_info info = {.struct_size = offsetof(gpukernel_info, packed_size), .packed_size = 99};
  OK(GpuKernel_info(k, &info));
  assert_int_equal(info.param_count, 3);
  assert_int_equal(info.packed_size, 99);
}

TEST(struct_of_a_newer_header_passes_while_its_new_fields_are_zero) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4);
  struct {
    gpulaunch known;
    size_t added;
  } launch = {
      *LAUNCH(.grid = {1}, .block = {1}, .args = ARGS(SIZE(1), UINT(1), out), .arg_count = 3), 0};
  launch.known.struct_size = sizeof launch;
  OK(GpuKernel_launch(k, &launch.known, NULL));
  launch.added = 1;
  FAILS(GpuKernel_launch(k, &launch.known, NULL), GA_UNSUPPORTED_ERROR, "newer");
  launch.known.struct_size = 0;
  FAILS(GpuKernel_launch(k, &launch.known, NULL), GA_VALUE_ERROR, "struct_size");
  assert_int_equal(first_word(out), 1);

  struct {
    gpukernel_info known;
    size_t added;
  } info = {{.struct_size = sizeof info}, 99};
  OK(GpuKernel_info(k, &info.known));
  assert_int_equal(info.known.param_count, 3);
  assert_int_equal(info.added, 0);
}

TEST(cooperative_blocks_can_wait_for_each_other) {
  gpulaunch *launch = LAUNCH(.flags = GA_LAUNCH_COOPERATIVE, .grid = {1}, .block = {256},
                             .args = ARGS(SIZE(1), UINT(1), zeros(4)), .arg_count = 3);
  if (!takes_cuda()) {
    FAILS(GpuKernel_launch(kernel("add"), launch, NULL), GA_DEVSUP_ERROR, "ooperative");
    return;
  }
  GpuKernel *k = kernel_of(build_file("native.cu"), "rendezvous");
  gpuoccupancy occupancy = {.struct_size = sizeof occupancy};
  OK(GpuKernel_occupancy(k, 256, 0, &occupancy));
  const size_t resident = occupancy.blocks * property(GA_DEVICE_MULTIPROCESSORS);
  gpudata *seen = zeros((resident + 1) * 4);
  launch->args = ARGS(zeros(4), seen);
  launch->arg_count = 2;
  launch->grid[0] = resident + 1;
  FAILS(GpuKernel_launch(k, launch, NULL), GA_VALUE_ERROR, format("%zu", resident));
  launch->grid[0] = resident;
  OK(GpuKernel_launch(k, launch, NULL));
  const uint32_t *got = contents(seen);
  for (size_t i = 0; i < resident; i++) assert_int_equal(got[i], resident);
}

static void release_variable(void *buffer) { gpudata_release(buffer); }

static gpudata *variable(gpuprogram *program, const char *name) {
  gpudata *buffer = NULL;
  OK(gpuprogram_variable(program, name, &buffer));
  return defer(release_variable, buffer);
}

TEST(variables_are_read_and_written_by_name) {
  gpudata *missing = NULL;
  if (!takes_cuda()) {
    FAILS(gpuprogram_variable(build_file("basic.cl"), "total", &missing), GA_DEVSUP_ERROR);
    return;
  }
  gpuprogram *program =
      build(SOURCE(.path = data_file("native.cu"), .flags = GA_PROGRAM_OWN_STREAM));
  gpudata *factors = variable(program, "factors");
  assert_memory_equal(contents(factors), ((uint32_t[]){1, 2, 3, 4}), 16);
  OK(gpudata_write(factors, 12, UINT(94), 4));
  OK(call_once(kernel_of(program, "accumulate"), ARGS(UINT(2))));
  assert_int_equal(first_word(variable(program, "total")), 200);
  assert_int_equal(first_word(variable(build_file("native.cu"), "total")), 0);
  FAILS(gpudata_write(factors, 16, UINT(0), 4), GA_VALUE_ERROR, "16");
  FAILS(gpuprogram_variable(program, "absent", &missing), GA_VALUE_ERROR, "absent");
}

static size_t hint(GpuKernel *k, int id) {
  size_t value = 0;
  OK(GpuKernel_get_setting(k, id, &value));
  return value;
}

TEST(kernels_cache_preference_wins_over_the_contexts) {
  const int id = GA_SETTING_CACHE_PREFERENCE;
  GpuKernel *own = kernel("add");
  GpuKernel *other = kernel("add");
  if (!on_cuda()) {
    FAILS(gpucontext_set_setting(context, id, GA_PREFER_L1), GA_DEVSUP_ERROR);
    FAILS(GpuKernel_set_setting(own, id, GA_PREFER_L1), GA_DEVSUP_ERROR);
    return;
  }
  OK(gpucontext_set_setting(context, id, GA_PREFER_L1));
  OK(GpuKernel_set_setting(own, id, GA_PREFER_SHARED));
  assert_int_equal(hint(own, id), GA_PREFER_SHARED);
  assert_int_equal(hint(other, id), GA_PREFER_L1);
  gpudata *out = zeros(4);
  OK(call_once(own, ARGS(SIZE(1), UINT(1), out)));
  OK(call_once(other, ARGS(SIZE(1), UINT(1), out)));
  assert_int_equal(first_word(out), 2);
  OK(GpuKernel_set_setting(own, id, 0));
  assert_int_equal(hint(own, id), GA_PREFER_L1);
  FAILS(GpuKernel_set_setting(own, id, 9), GA_VALUE_ERROR, "9");
  OK(gpucontext_set_setting(context, id, GA_PREFER_NONE));
}

TEST(bank_size_reads_back_as_the_size_in_force) {
  const int id = GA_SETTING_BANK_SIZE;
  GpuKernel *k = kernel("add");
  if (!on_cuda()) {
    FAILS(gpucontext_set_setting(context, id, 8), GA_DEVSUP_ERROR);
    FAILS(GpuKernel_set_setting(k, id, 8), GA_DEVSUP_ERROR);
    return;
  }
  size_t size = 0;
  OK(gpucontext_set_setting(context, id, 8));
  OK(GpuKernel_set_setting(k, id, 8));
  OK(gpucontext_get_setting(context, id, &size));
  assert_int_equal(size, 4);
  assert_int_equal(hint(k, id), 4);
  FAILS(GpuKernel_set_setting(k, id, 5), GA_VALUE_ERROR, "5");
}
