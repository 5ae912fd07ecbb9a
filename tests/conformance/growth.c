/** @file At ten times the usual number of things, each costs about what it did. */
#include "harness/harness.h"

typedef struct {
  size_t blocks; /**< Basic blocks of the library that this thread ran. */
  size_t bytes;  /**< That the library asked the heap for. */
} Cost;

static _Atomic size_t bytes_asked;
static bool count_bytes(size_t size) {
  bytes_asked += size;
  return true;
}

static _Thread_local size_t blocks_run;

/** A library that was built with GPUARRAY_COUNT_WORK calls this in each basic block. */
GPUARRAY_PUBLIC void __sanitizer_cov_trace_pc(void) { blocks_run++; }

static gpuprogram *basic;
static GpuKernel *add;

/** In a new context. */
static Cost cost_of_each(void (*work)(size_t count), size_t count) {
  close_context();
  OK(gpucontext_open(&context, device_id));
  basic = build_file("basic.cl");
  add = kernel_of(basic, "add");
  OK(call_once(add, ARGS(SIZE(0), UINT(0), zeros(4))));
  OK(gpucontext_sync(context));
  bytes_asked = 0;
  blocks_run = 0;
  watch_allocations(count_bytes);
  work(count);
  watch_allocations(NULL);
  const Cost cost = {blocks_run / count, bytes_asked / count};
  OK(gpucontext_sync(context));
  run_deferred();
  return cost;
}

// A cost that grew with the count would be ten times as much. Lists that double leave up to twice.
static void check_growth(void (*work)(size_t count), size_t usual) {
  cost_of_each(work, usual); // What a process does only once would flatter the large count.
  const Cost few = cost_of_each(work, usual);
  const Cost many = cost_of_each(work, 10 * usual);
  printf("each of %zu: %zu blocks, %zu bytes; of ten times as many: %zu blocks, %zu bytes\n", usual,
         few.blocks, few.bytes, many.blocks, many.bytes);
  assert_in_range(many.bytes, 1, 2 * few.bytes);
#ifdef GPUARRAY_COUNT_WORK
  assert_in_range(many.blocks, 1, 2 * few.blocks);
#endif
}

static void use_buffers(size_t count) {
  gpudata **buffers = host_memory(count * sizeof *buffers);
  for (int round = 0; round < 2; round++) {
    for (size_t i = 0; i < count; i++) {
      buffers[i] = gpudata_alloc(context, 4 + i % 50 * 100, NULL, 0, NULL);
      OK(GpuKernel_setarg(add, 2, buffers[i]));
    }
    for (size_t i = 0; i < count; i++) gpudata_release(buffers[i]);
  }
  OK(gpucontext_clear_pool(context));
}

TEST(buffers_cost_the_same_in_large_numbers) { check_growth(use_buffers, 500); }

static void use_kernel_handles(size_t count) {
  gpudata *out = zeros(4);
  for (size_t i = 0; i < count; i++)
    OK(GpuKernel_stage(kernel_of(basic, "add"), LAUNCH(.grid = {1}, .block = {1}, .arg_count = 3,
                                                       .args = ARGS(SIZE(1), UINT(1), out))));
}

TEST(kernel_handles_cost_the_same_in_large_numbers) { check_growth(use_kernel_handles, 1000); }

static void use_programs(size_t count) {
  const char *path = scratch("saved");
  OK(gpuprogram_save(basic, path));
  for (size_t i = 0; i < count; i++) kernel_of(load(path), "add");
}

TEST(loaded_programs_cost_the_same_in_large_numbers) { check_growth(use_programs, 10); }

static void use_streams(size_t count) {
  gpudata *sum = zeros(4);
  gpudata *source = zeros(4);
  for (size_t i = 0; i < count; i++) {
    const gpuorder *order = ORDER(.stream = new_stream());
    OK(gpudata_move_async(buffer_in(context, 4, NULL, 0), 0, source, 0, 4, order));
    OK(GpuKernel_launch(
        add, LAUNCH(.grid = {1}, .block = {1}, .args = ARGS(SIZE(1), UINT(1), sum), .arg_count = 3),
        order));
  }
  OK(gpudata_memset(source, 0, 1));
  assert_int_equal(first_word(sum), count);
}

TEST(streams_cost_the_same_in_large_numbers) { check_growth(use_streams, 32); }

static void use_graph_steps(size_t count) {
  gpudata *first = zeros(4);
  gpudata *second = zeros(4);
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  for (size_t i = 0; i < count; i++) OK(call_once(add, ARGS(SIZE(1), UINT(1), first)));
  OK(gpugraph_end(graph));
  for (unsigned int i = 0; i < count; i++) OK(gpugraph_setarg(graph, i, 1, UINT(2)));
  OK(gpugraph_replace(graph, first, second));
  OK(gpugraph_launch(graph, NULL));
  gpugraph_release(graph);
  assert_int_equal(first_word(second), 2 * count);
}

TEST(graph_steps_cost_the_same_in_large_numbers) { check_growth(use_graph_steps, 500); }
