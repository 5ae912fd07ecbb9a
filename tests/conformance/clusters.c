/** @file Kernels whose source fixes their cluster or their block, however they reach the device. */
#include "harness/harness.h"

enum { WIDTH = 1100, HEIGHT = 37 };

typedef struct {
  const char *name;
  uint32_t cluster; /**< Its blocks. */
} Clustered;

static const Clustered clustered[] = {
    {"four", 4}, {"three_by_two", 6}, {"sixteen", 16}, {"fixed", 1}, {"fixed_four", 4}};

static void skip_without_clusters(void) {
  skip_unless(on_cuda() && property(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR) == 9,
              "the kernels are for " TARGET ", which has clusters of up to 16 blocks");
}

/** Compilers before CUDA 13 lack __block_size__. */
static bool has_kernel(gpuprogram *program, const char *name) {
  return GpuKernel_from_program(empty_kernel(), program, name, 0) != GA_VALUE_ERROR;
}

static gpudata *new_table(void) { return zeros(((size_t)WIDTH * HEIGHT + 1) * 4); }

#define OVER_TABLE(out, more_flags, ...)                                                           \
  LAUNCH(.nd = 2, .flags = GA_LAUNCH_SCHEDULE | (more_flags), .n = {WIDTH, HEIGHT},                \
         .args = ARGS(UINT(WIDTH), UINT(HEIGHT), out), .arg_count = 3, __VA_ARGS__)

/** Every element was reached once, in the grid that the scheduler names. */
static void check_table(GpuKernel *k, const Clustered *kernel, gpudata *out) {
  size_t gs[2] = {0};
  size_t ls[2] = {0};
  OK(GpuKernel_sched_nd(k, 2, SIZES(WIDTH, HEIGHT), 0, 0, gs, ls));
  const uint32_t *got = contents(out);
  const size_t count = (size_t)WIDTH * HEIGHT;
  for (size_t i = 0; i < count; i++)
    CHECK(got[i] == kernel->cluster, "%s: element %zu is %u", kernel->name, i, got[i]);
  CHECK(got[count] == gs[0] * gs[1], "%s ran %u blocks, and not %zu x %zu", kernel->name,
        got[count], gs[0], gs[1]);
}

static void launch_plainly(GpuKernel *k, gpudata *out) {
  OK(GpuKernel_launch(k, OVER_TABLE(out, 0, .shared = 0), NULL));
}

static void launch_cooperatively(GpuKernel *k, gpudata *out) {
  OK(GpuKernel_launch(k, OVER_TABLE(out, GA_LAUNCH_COOPERATIVE, .shared = 0), NULL));
}

static void release_graph(void *graph) { gpugraph_release(graph); }

static void launch_in_graph(GpuKernel *k, gpudata *out) {
  gpudata *other = new_table();
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  defer(release_graph, graph);
  launch_plainly(k, other);
  OK(gpugraph_end(graph));
  OK(gpugraph_launch(graph, NULL));
  OK(gpugraph_setarg(graph, 0, 2, out));
  OK(gpugraph_launch(graph, NULL));
}

static void check_all(gpuprogram *program, void (*launch)(GpuKernel *, gpudata *)) {
  for (const Clustered *kernel = clustered; kernel < clustered + COUNT(clustered); kernel++) {
    if (strncmp(kernel->name, "fixed", 5) == 0 && !has_kernel(program, kernel->name)) continue;
    GpuKernel *k = kernel_of(program, kernel->name);
    gpudata *out = new_table();
    launch(k, out);
    check_table(k, kernel, out);
  }
}

TEST(grid_is_whole_clusters_that_cover_n) {
  skip_without_clusters();
  check_all(build_file("clusters.cu"), launch_plainly);
}

TEST(graph_keeps_the_clusters_when_an_argument_changes) {
  skip_without_clusters();
  check_all(build_file("clusters.cu"), launch_in_graph);
}

TEST(clusters_launch_cooperatively) {
  skip_without_clusters();
  check_all(build_file("clusters.cu"), launch_cooperatively);
}

TEST(saved_program_keeps_its_clusters) {
  skip_without_clusters();
  OK(gpuprogram_save(build_file("clusters.cu"), scratch("saved")));
  check_all(load(scratch("saved")), launch_plainly);
}

static void check_file_of_nvcc(const char *name) {
  skip_without_clusters();
  skip_unless(access(data_file(name), R_OK) == 0, "the suite was built without nvcc");
  check_all(load(data_file(name)), launch_plainly);
}

TEST(cubin_keeps_its_clusters) { check_file_of_nvcc("clusters.cubin"); }

TEST(ptx_and_fatbin_keep_their_clusters) {
  check_file_of_nvcc("clusters.ptx");
  check_file_of_nvcc("clusters.fatbin");
}

static int count_failures(void *failures, const gputrial *trial) {
  *(int *)failures += trial->status == GA_TRIAL_FAILED || trial->status == GA_TRIAL_WRONG;
  return 0;
}

TEST(tuner_tries_and_gives_only_whole_clusters) {
  skip_without_clusters();
  GpuKernel *k = kernel_of(build_file("clusters.cu"), "three_by_two");
  int failures = 0;
  // The last element tells the grid, so outputs cannot be compared.
  OK(GpuKernel_tune(
      k, OVER_TABLE(new_table(), 0, .shared = 0),
      SIZED(gputune_options, .tolerance = INFINITY, .report = count_failures, .user = &failures),
      NULL));
  assert_int_equal(failures, 0);
  for (size_t width = 1025; width <= 2048; width += 31) {
    size_t gs[2] = {0};
    size_t ls[2] = {0};
    OK(GpuKernel_sched_nd(k, 2, SIZES(width, HEIGHT), 0, 0, gs, ls));
    CHECK(gs[0] % 3 == 0 && gs[1] % 2 == 0 && gs[0] * ls[0] >= width, "%zu x %zu", gs[0], gs[1]);
  }
}

TEST(shape_that_does_not_suit_the_kernel_is_refused_with_the_reason) {
  skip_without_clusters();
  gpuprogram *program = build_file("clusters.cu");
  void **args = ARGS(UINT(1), UINT(1), zeros(8));
  FAILS(GpuKernel_call(kernel_of(program, "four"), 1, SIZE(6), SIZE(32), 0, args), GA_VALUE_ERROR,
        "clusters of 4 x 1 x 1", "6 x 1 x 1");
  FAILS(GpuKernel_sched(kernel_of(program, "three_by_two"), 1000, SIZE(0), SIZE(0)), GA_VALUE_ERROR,
        "clusters of 3 x 2 x 1", "more dimensions");
  FAILS(GpuKernel_call(kernel_of(program, "too_many"), 1, SIZE(64), SIZE(32), 0, args),
        GA_VALUE_ERROR, "cluster of 64 blocks");
  if (!has_kernel(program, "fixed")) return;
  FAILS(GpuKernel_call(kernel_of(program, "fixed"), 1, SIZE(1), SIZE(96), 0, args), GA_VALUE_ERROR,
        "48 x 2 x 1");
  FAILS(GpuKernel_call(kernel_of(program, "fixed_four"), 2, SIZES(2, 1), SIZES(48, 2), 0, args),
        GA_VALUE_ERROR, "clusters of 4 x 1 x 1");
  FAILS(GpuKernel_from_program(empty_kernel(), program, "unnamed_cluster", 0), GA_UNSUPPORTED_ERROR,
        "__cluster_dims__");
}
