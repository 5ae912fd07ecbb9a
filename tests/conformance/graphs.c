/** @file Record and replay. */
#include "harness/harness.h"

#include <pthread.h>

static void release_graph(void *graph) { gpugraph_release(graph); }

static gpugraph *begin(void) {
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  return defer(release_graph, graph);
}

static unsigned int steps_of(gpugraph *graph) {
  unsigned int count = 0;
  OK(gpugraph_step_count(graph, &count));
  return count;
}

static void add(GpuKernel *k, uint32_t amount, gpudata *out) {
  OK(call_once(k, ARGS(SIZE(1), &amount, out)));
}

TEST(steps_run_in_order_at_each_replay_and_not_before) {
  GpuKernel *k = kernel("add");
  gpudata *work = zeros(4);
  gpudata *copy = zeros(4);
  gpudata *out = zeros(4);
  gpustream *stream = new_stream();
  blend_after(0, copy, zeros(4), NULL);
  gpugraph *graph = begin();
  OK(gpudata_memset(work, 0, 1));
  for (int i = 0; i < 100; i++) add(k, 1, work);
  OK(gpudata_move_async(copy, 0, work, 0, 1, ORDER(.stream = stream)));
  blend_after(0, copy, out, NULL);
  OK(gpugraph_end(graph));
  assert_int_equal(steps_of(graph), 103);
  assert_int_equal(first_word(work) | first_word(out), 0);
  for (uint32_t replay = 0, expected = 0; replay < 3; replay++) {
    OK(gpugraph_launch(graph, NULL));
    expected = expected * 3 + 101 + 1;
    assert_int_equal(first_word(out), expected);
  }
}

TEST(graph_keeps_shapes_shared_memory_and_overlapping_moves) {
  GpuKernel *k = kernel_of(build_file("shared_memory.cl"), "reverse");
  gpudata *data = buffer_of((uint32_t[]){1, 2, 3, 4}, 16);
  gpugraph *graph = begin();
  OK(GpuKernel_call(k, 1, SIZE(1), SIZE(3), 16, ARGS(UINT(4), data)));
  OK(gpudata_move(data, 4, data, 0, 12));
  OK(gpugraph_end(graph));
  OK(gpugraph_launch(graph, NULL));
  assert_memory_equal(contents(data), ((uint32_t[]){4, 4, 3, 2}), 16);
}

TEST(graph_keeps_its_kernels_and_buffers_alive) {
  GpuKernel *k = kernel("blend");
  gpudata *in = gpudata_alloc(context, 4, UINT(6), GA_BUFFER_INIT, NULL);
  gpudata *out = zeros(4);
  gpugraph *graph = NULL;
  const uint32_t rounds = rounds_for(0.05);
  OK(gpugraph_begin(&graph, context));
  OK(call_once(k, ARGS(UINT(rounds), in, out)));
  OK(gpugraph_end(graph));
  GpuKernel_clear(k);
  gpudata_release(in);
  zeros(4);
  OK(gpugraph_launch(graph, NULL));
  gpugraph_release(graph);
  assert_int_equal(first_word(out), 7);
}

TEST(scalars_and_buffers_change_between_replays) {
  GpuKernel *k = kernel("add");
  gpudata *first = zeros(4);
  gpudata *second = zeros(4);
  gpudata *third = zeros(8);
  gpudata *copy = zeros(4);
  gpugraph *graph = begin();
  add(k, 1, first);
  add(k, 10, first);
  OK(gpudata_move(copy, 0, first, 0, 4));
  OK(gpugraph_end(graph));
  OK(gpugraph_launch(graph, NULL));
  gpuparam param = {.struct_size = sizeof param};
  OK(gpugraph_param(graph, 1, 1, &param));
  assert_string_equal(param.name, "amount");
  OK(gpugraph_setarg(graph, 1, 1, UINT(100)));
  OK(gpugraph_launch(graph, NULL));
  OK(gpugraph_setarg(graph, 0, 2, second));
  OK(gpugraph_replace(graph, first, third));
  OK(gpugraph_launch(graph, NULL));
  assert_int_equal(first_word(first), 112);
  assert_int_equal(first_word(second), 1);
  assert_int_equal(first_word(third), 100);
  assert_int_equal(first_word(copy), 100);
}

TEST(replacement_that_would_miss_a_view_or_overlap_is_refused) {
  gpudata *whole = zeros(8 * KIB);
  gpudata *in = zeros(8);
  gpudata *out = zeros(8);
  GpuKernel *blend = kernel("blend");
  GpuKernel *k = kernel("add");
  gpugraph *graph = begin();
  OK(call_once(blend, ARGS(UINT(0), in, out)));
  add(k, 1, whole);
  add(k, 1, view_of(whole, 4 * KIB, 4));
  OK(gpugraph_end(graph));
  FAILS(gpugraph_replace(graph, whole, zeros(8 * KIB)), GA_VALUE_ERROR, "step 2", "view");
  FAILS(gpugraph_replace(graph, out, in), GA_VALUE_ERROR, "step 0", "overlap");
  FAILS(gpugraph_replace(graph, in, out), GA_VALUE_ERROR, "step 0", "overlap");
  if (on_cuda()) FAILS(gpugraph_replace(graph, in, view_of(zeros(16), 4, 8)), GA_VALUE_ERROR, "16");
  OK(gpugraph_launch(graph, NULL));
  assert_int_equal(first_word(whole) + first_word(out), 2);
}

static void *begin_and_leave(void *graph) {
  gpugraph_begin(graph, context);
  return NULL;
}

static void *fill_with_ones(void *buffer) { return gpudata_memset(buffer, 0, 1) ? NULL : buffer; }

TEST(new_thread_does_not_inherit_the_recording_of_one_that_ended) {
  gpudata *out = zeros(4);
  gpugraph *graph = NULL;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, begin_and_leave, &graph), 0);
  pthread_join(thread, NULL);
  assert_int_equal(pthread_create(&thread, NULL, fill_with_ones, out), 0);
  pthread_join(thread, NULL);
  gpugraph_release(graph);
  assert_int_equal(first_word(out), 0x01010101);
}

TEST(bad_change_is_refused_and_leaves_the_graph_as_it_was) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(8);
  gpudata *foreign = buffer_in(new_context(device_id), 8, NULL, 0);
  gpudata *fixed = buffer_in(context, 8, NULL, GA_BUFFER_READ_ONLY);
  gpugraph *graph = begin();
  OK(gpudata_memset(out, 0, 0));
  add(k, 5, out);
  OK(gpugraph_end(graph));
  FAILS(gpugraph_setarg(graph, 7, 0, SIZE(1)), GA_VALUE_ERROR, "7", "2");
  FAILS(gpugraph_setarg(graph, 0, 0, SIZE(1)), GA_VALUE_ERROR, "step 0", "no arguments");
  FAILS(gpugraph_setarg(graph, 1, 7, SIZE(1)), GA_VALUE_ERROR, "7", "3");
  FAILS(gpugraph_setarg(graph, 1, 2, foreign), GA_VALUE_ERROR, "context");
  FAILS(gpugraph_replace(graph, out, foreign), GA_VALUE_ERROR, "context");
  FAILS(gpugraph_replace(graph, out, zeros(4)), GA_VALUE_ERROR, "8", "4");
  FAILS(gpugraph_replace(graph, out, fixed), GA_READONLY_ERROR);
  FAILS(gpugraph_launch(NULL, NULL), GA_VALUE_ERROR, "NULL");
  OK(gpugraph_launch(graph, NULL));
  assert_int_equal(first_word(out), 5);
}

TEST(replay_is_ordered_with_other_streams) {
  gpudata *in = zeros(4);
  gpudata *out = zeros(4);
  gpuevent **done = new_future();
  blend_after(0.1, buffer_of(UINT(6), 4), in, ORDER(.stream = new_stream()));
  gpugraph *graph = begin();
  blend_after(0.05, in, out, NULL);
  OK(gpugraph_end(graph));
  OK(gpugraph_launch(graph, ORDER(.stream = new_stream(), .done = done)));
  OK(gpudata_memset(in, 0, 0));
  assert_int_equal(first_word(out), 8);
  OK(gpuevent_wait(*done));
}

TEST(what_cannot_be_recorded_is_refused_and_recording_goes_on) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4);
  gpustream *stream = new_stream();
  gpugraph *graph = begin();
  gpugraph *second = NULL;
  FAILS(gpudata_read(UINT(0), out, 0, 4), GA_INVALID_ERROR, "record");
  FAILS(gpudata_write(out, 0, UINT(9), 4), GA_INVALID_ERROR, "record");
  FAILS(gpudata_sync(out), GA_INVALID_ERROR, "record");
  FAILS(gpucontext_sync(context), GA_INVALID_ERROR, "record");
  FAILS(gpuevent_record(new_future(), stream), GA_INVALID_ERROR, "record");
  FAILS(gpudata_memset_async(out, 0, 4, 9, ORDER(.done = new_future())), GA_INVALID_ERROR,
        "record");
  FAILS(gpugraph_begin(&second, context), GA_INVALID_ERROR, "record");
  FAILS(gpugraph_launch(graph, NULL), GA_INVALID_ERROR);
  FAILS(call_once(k, NULL), GA_VALUE_ERROR, "argument 0");
  add(k, 3, out);
  OK(gpugraph_end(graph));
  FAILS(gpugraph_end(graph), GA_INVALID_ERROR);
  assert_int_equal(steps_of(graph), 1);
  OK(gpugraph_launch(graph, NULL));
  assert_int_equal(first_word(out), 3);
}

TEST(empty_or_dropped_recording_runs_nothing) {
  gpudata *out = zeros(4);
  gpugraph *graph = begin();
  OK(gpugraph_end(graph));
  OK(gpugraph_launch(graph, NULL));
  OK(gpugraph_begin(&graph, context));
  OK(gpudata_memset(out, 0, 1));
  gpugraph_release(graph);
  assert_int_equal(first_word(out), 0);
}

TEST(other_threads_are_not_recorded) {
  gpudata *out = zeros(4);
  gpugraph *graph = begin();
  pthread_t thread;
  void *filled = NULL;
  assert_int_equal(pthread_create(&thread, NULL, fill_with_ones, out), 0);
  pthread_join(thread, &filled);
  OK(gpugraph_end(graph));
  assert_non_null(filled);
  assert_int_equal(steps_of(graph), 0);
  assert_int_equal(first_word(out), 0x01010101);
}

TEST(graph_that_outlives_a_reset_gives_a_clear_error) {
  gpudata *out = zeros(4);
  gpugraph *graph = begin();
  OK(gpudata_memset(out, 0, 1));
  OK(gpugraph_end(graph));
  OK(gpudevice_reset(device));
  close_context();
  FAILS(gpugraph_launch(graph, NULL), GA_INVALID_ERROR, "reset");
}
