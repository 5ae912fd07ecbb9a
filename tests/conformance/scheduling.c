/** @file Shapes from the scheduler, on real kernels. */
#include "harness/harness.h"

static GpuKernel *shaped(const char *name, int flags) {
  GpuKernel *k = empty_kernel();
  OK(GpuKernel_from_program(k, build_file("shapes.cl"), name, flags));
  return k;
}

static void check_all_ones(gpudata *out, size_t n) {
  const uint32_t *got = contents(out);
  for (size_t i = 0; i < n; i++) CHECK(got[i] == 1, "element %zu of %zu is %u", i, n, got[i]);
}

static void check_writes_each_element_once(GpuKernel *k) {
  const size_t sizes[] = {1, 31, 513, 273280, 3000001};
  for (const size_t *n = sizes; n < sizes + COUNT(sizes); n++) {
    gpudata *out = zeros(*n * 4);
    run(k, *n, ARGS(SIZE(*n), UINT(1), out));
    check_all_ones(out, *n);
  }
}

TEST(plain_kernel_writes_every_element) { check_writes_each_element_once(kernel("add")); }

TEST(looping_kernel_writes_every_element) {
  check_writes_each_element_once(shaped("add_looping", GA_USE_GRID_STRIDE));
}

TEST(shape_covers_n_with_no_idle_block) {
  GpuKernel *k = kernel("add");
  const size_t most = attribute(k, GA_KERNEL_MAX_THREADS_PER_BLOCK);
  for (size_t n = 1; n < 16 * GIB; n += 1 + n / 200) {
    size_t gs = 0;
    size_t ls = 0;
    OK(GpuKernel_sched(k, n, &gs, &ls));
    CHECK(gs * ls >= n && (gs - 1) * ls < n && ls <= most, "%zu got %zu x %zu", n, gs, ls);
  }
}

TEST(only_a_looping_kernel_may_have_more_elements_than_any_grid) {
  size_t gs = 0;
  size_t ls = 0;
  FAILS(GpuKernel_sched(kernel("add"), SIZE_MAX, &gs, &ls), GA_VALUE_ERROR,
        format("%zu", SIZE_MAX));
  OK(GpuKernel_sched(shaped("add_looping", GA_USE_GRID_STRIDE), SIZE_MAX, &gs, &ls));
  assert_in_range(gs, 1, property(GA_DEVICE_MAX_GRID_X));
}

TEST(given_size_is_kept_and_the_other_suits_it) {
  GpuKernel *k = kernel("add");
  const size_t most = attribute(k, GA_KERNEL_MAX_THREADS_PER_BLOCK);
  size_t shape[] = {0, 7};
  OK(GpuKernel_sched(k, 1000, &shape[0], &shape[1]));
  assert_memory_equal(shape, SIZES(143, 7), sizeof shape);
  OK(GpuKernel_sched(k, 5, &shape[0], &shape[1]));
  assert_memory_equal(shape, SIZES(143, 7), sizeof shape);

  shape[1] = 0;
  OK(GpuKernel_sched(k, 10000, &shape[0], &shape[1]));
  assert_int_equal(shape[0], 143);
  assert_in_range(shape[1], 70, most);
  shape[1] = 0;
  OK(GpuKernel_sched(k, GIB, &shape[0], &shape[1]));
  assert_memory_equal(shape, SIZES(143, most), sizeof shape);
  const size_t too_many = (size_t)property(GA_DEVICE_MAX_THREADS_PER_BLOCK) + 1;
  FAILS(GpuKernel_sched(k, 1000, SIZE(0), SIZE(too_many)), GA_VALUE_ERROR, "limit of",
        format("%zu threads", too_many));
}

TEST(n_over_32_bits_does_not_wrap) {
  skip_unless(!on_cpu(), "a CPU takes too long over four billion threads");
  const size_t n = 4 * GIB + 1000;
  gpudata *out = zeros(16);
  run(shaped("last_thread", 0), n, ARGS(SIZE(n), out));
  const size_t *got = contents(out);
  assert_int_equal(got[0], n - 1);
  assert_in_range(got[1], n, n + property(GA_DEVICE_MAX_THREADS_PER_BLOCK));
}

TEST(two_and_three_dimensions_are_covered) {
  GpuKernel *k = shaped("add_3d", 0);
  size_t problems[][3] = {{1000, 77, 1}, {3, 200001, 1}, {1, 1, 1}, {33, 17, 9}, {2, 3, 70000}};
  for (size_t i = 0; i < COUNT(problems); i++) {
    size_t *n = problems[i];
    const unsigned int nd = n[2] == 1 ? 2 : 3;
    size_t gs[3] = {0};
    size_t ls[3] = {0};
    OK(GpuKernel_sched_nd(k, nd, n, 0, 0, gs, ls));
    for (unsigned int d = 0; d < nd; d++) assert_int_equal(gs[d], (n[d] + ls[d] - 1) / ls[d]);
    gpudata *out = zeros(n[0] * n[1] * n[2] * 4);
    OK(GpuKernel_call(k, nd, gs, ls, 0, ARGS(&n[0], &n[1], &n[2], out)));
    check_all_ones(out, n[0] * n[1] * n[2]);
  }
}

static void check_block_lies_along_y(GpuKernel *k) {
  size_t gs[2] = {0};
  size_t ls[2] = {0};
  OK(GpuKernel_sched_nd(k, 2, SIZES(1000, 1000), 0, 0, gs, ls));
  CHECK(ls[0] == 1 && ls[1] >= 32, "the block is %zu x %zu", ls[0], ls[1]);
}

TEST(block_follows_the_kernel_through_memory) {
  const char *name = NULL;
  OK(gpudevice_property(device, GA_DEVICE_NAME, NULL, &name));
  skip_unless(on_cuda() || strstr(name, "NVIDIA"), "only NVIDIA's compilers give PTX");
  check_block_lies_along_y(shaped("add_columns", 0));
  OK(gpuprogram_save(build_file("shapes.cl"), scratch("saved")));
  check_block_lies_along_y(kernel_of(load(scratch("saved")), "add_columns"));
}

TEST(block_follows_a_kernel_of_loaded_ptx) {
  skip_unless(on_cuda(), "only CUDA loads PTX");
  check_block_lies_along_y(kernel_of(
      load(write_text(scratch("columns.ptx"),
                      ".version 7.0\r\n.target sm_50\r\n.address_size 64\r\n"
                      ".visible .entry columns(.param .u64 out) { .reg .b32 x, y; .reg .b64 at;\r\n"
                      "  mov.u32 x, %tid.x; mov.u32 y, %tid.y; ld.param.u64 at, [out];\r\n"
                      "  mad.wide.u32 at, x, 4000, at; mad.wide.u32 at, y, 4, at;\r\n"
                      "  st.u32 [at], x; ret; }\r\n")),
      "columns"));
}

TEST(shared_memory_that_grows_with_the_block_still_fits) {
  GpuKernel *k = kernel_of(build_file("shared_memory.cl"), "reverse");
  const size_t limit = property(GA_DEVICE_SHARED_MEMORY_PER_BLOCK);
  for (size_t per_thread = 4; per_thread < limit / 2; per_thread *= 5) {
    size_t gs = 0;
    size_t ls = 0;
    OK(GpuKernel_sched_nd(k, 1, SIZE(MIB), 100, per_thread, &gs, &ls));
    assert_true(gs * ls >= MIB);
    OK(GpuKernel_call(k, 1, SIZE(1), &ls, 100 + per_thread * ls, ARGS(UINT(1), zeros(4))));
  }
  FAILS(GpuKernel_sched_nd(k, 1, SIZE(MIB), 0, limit + 1, SIZE(0), SIZE(0)), GA_VALUE_ERROR,
        format("%zu", limit));
}

TEST(block_that_the_source_fixes_is_obeyed) {
  GpuKernel *k =
      takes_cuda()
          ? kernel_of(build_file("native.cu"), "bounded")
          : kernel_of(build(SOURCE(STRING("__kernel __attribute__((reqd_work_group_size(96, 1, 1)))"
                                          " void bounded(char a, long b, __global int *c) {}"))),
                      "bounded");
  size_t gs = 0;
  size_t ls = 0;
  void **args = ARGS(SIZE(0), SIZE(0), zeros(8));
  OK(GpuKernel_sched(k, MIB, &gs, &ls));
  assert_in_range(ls, takes_cuda() ? 1 : 96, 96);
  OK(GpuKernel_call(k, 1, SIZE(1), &ls, 0, args));
  FAILS(GpuKernel_call(k, 1, SIZE(1), SIZE(128), 0, args), GA_VALUE_ERROR, "128", "96");

  gpukernel_info info = {.struct_size = sizeof info};
  OK(GpuKernel_info(k, &info));
  assert_int_equal(info.required_block[0], takes_cuda() ? 0 : 96);
}

static int add_cooperatively(GpuKernel *k, size_t n, gpudata *out) {
  return GpuKernel_launch(k,
                          LAUNCH(.flags = GA_LAUNCH_SCHEDULE | GA_LAUNCH_COOPERATIVE, .n = {n},
                                 .args = ARGS(SIZE(n), UINT(1), out), .arg_count = 3),
                          NULL);
}

TEST(cooperative_launch_fits_or_says_that_the_kernel_must_loop) {
  const size_t n = 4 * MIB;
  gpudata *out = zeros(n * 4);
  if (!takes_cuda()) {
    FAILS(add_cooperatively(kernel("add"), n, out), GA_DEVSUP_ERROR, "cooperative");
    return;
  }
  FAILS(add_cooperatively(kernel("add"), n, out), GA_VALUE_ERROR, format("%zu", n),
        "GA_USE_GRID_STRIDE");
  OK(add_cooperatively(shaped("add_looping", GA_USE_GRID_STRIDE), n, out));
  check_all_ones(out, n);
}

TEST(cooperative_launch_takes_the_block_that_fits) {
  skip_unless(on_cuda(), "the problem is sized for the many blocks that a GPU holds");
  GpuKernel *k = shaped("add_3d", 0);
  // With the usual 32 threads along such a row, half of all threads would be idle.
  const size_t width = 33;
  const size_t height =
      property(GA_DEVICE_MULTIPROCESSORS) * property(GA_DEVICE_MAX_THREADS_PER_MULTIPROCESSOR) / 40;
  gpudata *out = zeros(width * height * 4);
  OK(GpuKernel_launch(k,
                      LAUNCH(.nd = 2, .flags = GA_LAUNCH_SCHEDULE | GA_LAUNCH_COOPERATIVE,
                             .n = {width, height}, .arg_count = 4,
                             .args = ARGS(SIZE(width), SIZE(height), SIZE(1), out)),
                      NULL));
  check_all_ones(out, width * height);
}
