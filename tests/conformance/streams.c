/** @file Streams, events, futures and callbacks. */
#include "harness/harness.h"

static gpudata *word(uint32_t value) { return buffer_of(&value, sizeof value); }

/** An event that is reached after A_WHILE, on a stream of its own. */
static gpuevent *slow_work(gpudata *in, gpudata *out) {
  gpuevent **done = new_future();
  blend_after(A_WHILE, in, out, ORDER(.stream = new_stream(), .done = done));
  return *done;
}

TEST(launch_returns_at_once_and_its_future_can_be_polled) {
  gpudata *out = word(0);
  gpuevent *future = slow_work(word(1), out);
  int done = -1;
  assert_false(is_done(future));
  FAILS(gpuevent_poll(future, -1, &done), GA_VALUE_ERROR, "timeout");
  OK(gpudata_poll(out, 0.001, &done));
  assert_int_equal(done, 0);
  OK(gpuevent_poll(future, 50, &done));
  assert_int_equal(done, 1);
  OK(gpudata_poll(out, 50, &done));
  assert_int_equal(done, 1);
  assert_int_equal(first_word(out), 2);
}

TEST(each_sync_waits_for_the_work) {
  gpustream *stream = new_stream();
  gpudata *in = word(0);
  gpudata *out = word(0);
  for (int way = 0; way < 4; way++) {
    gpuevent **done = new_future();
    blend_after(0.05, in, out, ORDER(.stream = stream, .done = done));
    if (way == 0) OK(gpustream_sync(stream));
    if (way == 1) OK(gpucontext_sync(context));
    if (way == 2) OK(gpudata_sync(in));
    if (way == 3) OK(gpuevent_wait(record(stream)));
    CHECK(is_done(*done), "way %d did not wait", way);
  }
}

TEST(work_waits_for_the_events_and_buffers_that_it_is_given) {
  gpudata *in = word(0);
  gpudata *out = word(0);
  gpudata *unrelated = word(0);
  gpustream *stream = new_stream();
  for (int way = 0; way < 3; way++) {
    gpuevent *earlier = slow_work(in, out);
    gpuevent **done = new_future();
    if (way == 0) OK(gpustream_wait(stream, earlier));
    blend_after(0, unrelated, unrelated,
                ORDER(.stream = stream, .wait_events = &earlier, .wait_event_count = way == 1,
                      .wait_buffers = &in, .wait_buffer_count = way == 2, .done = done));
    CHECK(!is_done(*done), "way %d did not wait", way);
    OK(gpuevent_wait(*done));
    assert_true(is_done(earlier));
  }
}

TEST(stream_waits_for_an_event_of_another_context) {
  gpustream *other = NULL;
  OK(gpucontext_stream(new_context(device_id), &other));
  gpuevent *earlier = slow_work(word(0), word(0));
  OK(gpustream_wait(other, earlier));
  OK(gpustream_sync(other));
  assert_true(is_done(earlier));
  FAILS(gpudata_memset_async(word(0), 0, 4, 0, ORDER(.stream = other)), GA_VALUE_ERROR, "context");
  FAILS(GpuKernel_set_stream(kernel("add"), other), GA_VALUE_ERROR, "context");
  FAILS(gpuevent_elapsed(earlier, record(other), &(double){0}), GA_VALUE_ERROR, "context");
}

CHILD(counts_the_waits_of_readers_and_a_writer) {
  use_counted_context();
  gpudata *input = word(10);
  gpudata *outs[] = {word(0), word(0)};
  gpustream *second = new_stream();
  gpustream *third = new_stream();
  blend_after(0, input, outs[1], ORDER(.stream = second));
  OK(gpucontext_sync(context));

  counted.waits = 0;
  slow_work(input, outs[0]);
  blend_after(0, input, outs[1], ORDER(.stream = second));
  assert_int_equal(counted.waits, 0);
  OK(gpudata_memset_async(input, 0, 4, 0, ORDER(.stream = third)));
  assert_int_equal(counted.waits, 2);
  assert_int_equal(first_word(outs[0]), 11);
  assert_int_equal(first_word(outs[1]), 44);
}

// A driver need not overlap them, so the waits are counted.
TEST(readers_do_not_wait_for_each_other_and_a_writer_waits_for_them_all) {
  run_with_faulty("counts_the_waits_of_readers_and_a_writer", NULL);
}

TEST(readers_overlap) {
  skip_unless(takes_cuda(), "an OpenCL driver may run its queues one at a time");
  gpudata *input = word(10);
  gpudata *out = word(0);
  gpustream *second = new_stream();
  gpuevent *slow = slow_work(input, word(0));
  blend_after(0, input, out, ORDER(.stream = second));
  OK(gpustream_sync(second));
  assert_false(is_done(slow));
}

CHILD(counts_the_syncs_of_a_small_write) {
  const Faulty faulty = use_counted_context();
  gpudata *buffer = word(0);
  assert_int_equal(counted.syncs, 0);
  new_context(faulty.device_id);
  OK(gpudata_write(buffer, 0, UINT(7), 4));
  assert_int_equal(counted.syncs, 1);
}

TEST(small_write_ends_before_it_returns_if_another_context_could_look) {
  run_with_faulty("counts_the_syncs_of_a_small_write", NULL);
}

TEST(future_cannot_take_the_place_of_an_awaited_event) {
  gpuevent *event = record(new_stream());
  FAILS(gpudata_memset_async(zeros(4), 0, 4, 0,
                             ORDER(.wait_events = &event, .wait_event_count = 1, .done = &event)),
        GA_VALUE_ERROR, "wait_events");
  OK(gpuevent_wait(event));
}

TEST(per_thread_stream_cannot_be_wrapped) {
  skip_unless(on_cuda(), "only CUDA has one");
  gpustream *stream = NULL;
  FAILS(gpustream_wrap(&stream, context, (void *)2), GA_VALUE_ERROR, "per-thread");
}

TEST(each_copy_returns_a_future) {
  gpudata *first = zeros(8);
  gpudata *second = zeros(8);
  gpuevent **futures[] = {new_future(), new_future(), new_future(), new_future()};
  char *got = host_memory(8);
  OK(gpudata_write_async(first, 0, "abcdefgh", 8, ORDER(.done = futures[0])));
  OK(gpudata_memset_async(first, 2, 3, '-', ORDER(.stream = new_stream(), .done = futures[1])));
  OK(gpudata_move_async(second, 0, first, 1, 7, ORDER(.stream = new_stream(), .done = futures[2])));
  OK(gpudata_read_async(got, second, 0, 8, ORDER(.stream = new_stream(), .done = futures[3])));
  OK(gpuevent_wait(*futures[3]));
  assert_string_equal(got, "b---fgh");
  for (size_t i = 0; i < COUNT(futures); i++) OK(gpuevent_wait(*futures[i]));

  gpuevent **of_nothing = new_future();
  OK(gpudata_memset_async(first, 0, 0, 0, ORDER(.done = of_nothing)));
  OK(gpuevent_wait(*of_nothing));
}

TEST(time_between_events_is_that_of_the_work) {
  gpudata *out = word(0);
  blend_after(0, out, out, NULL);
  const double start = seconds_now();
  gpuevent *before = record(NULL);
  blend_after(0.1, out, out, NULL);
  double seconds = 0;
  OK(gpuevent_elapsed(before, record(NULL), &seconds));
  CHECK(seconds > 0.03 && seconds < 1.1 * (seconds_now() - start), "it gave %g s", seconds);
}

typedef struct {
  Callback *callback;
  gpudata *buffer;
  uint32_t seen;
} Reader;

static void read_in_callback(void *user, int status) {
  Reader *reader = user;
  on_callback(reader->callback, status | gpudata_read(&reader->seen, reader->buffer, 0, 4));
}

TEST(callback_follows_the_work_and_may_call_the_library) {
  static Reader reader;
  reader = (Reader){new_callback(), word(0), 0};
  gpuevent *done = NULL;
  blend_after(A_WHILE, word(4), reader.buffer, ORDER(.done = &done));
  OK(gpuevent_notify(done, read_in_callback, &reader));
  gpuevent_release(done);
  assert_int_equal(reader.callback->calls, 0);
  await_callback(reader.callback);
  assert_int_equal(reader.callback->status, GA_NO_ERROR);
  assert_int_equal(reader.seen, 5);
}

TEST(callback_of_finished_work_is_not_held_up_by_slower_work) {
  Callback *slow = new_callback();
  Callback *quick = new_callback();
  gpuevent *reached = record(new_stream());
  OK(gpuevent_wait(reached));
  OK(gpuevent_notify(slow_work(word(0), word(0)), on_callback, slow));
  OK(gpuevent_notify(reached, on_callback, quick));
  await_callback(quick);
  assert_int_equal(slow->calls, 0);
  await_callback(slow);
}

TEST(released_stream_finishes_its_work) {
  gpustream *stream = NULL;
  gpudata *out = word(0);
  OK(gpustream_new(&stream, context, 0));
  blend_after(0.05, word(6), out, ORDER(.stream = stream));
  gpustream_release(stream);
  assert_int_equal(first_word(out), 7);
}

TEST(priorities_run_from_zero_to_the_devices_most) {
  int64_t most = 0;
  gpustream *stream = NULL;
  gpudevice_property(device, GA_DEVICE_MAX_STREAM_PRIORITY, &most, NULL);
  for (int priority = 0; priority <= most; priority++) {
    int got = -1;
    OK(gpustream_new(&stream, context, priority));
    OK(gpustream_priority(stream, &got));
    gpustream_release(stream);
    assert_int_equal(got, priority);
  }
  FAILS(gpustream_new(&stream, context, (int)most + 1), most ? GA_VALUE_ERROR : GA_DEVSUP_ERROR,
        "priorit");
}

TEST(program_runs_on_the_contexts_stream_or_its_own) {
  gpustream *shared = NULL;
  OK(gpucontext_stream(context, &shared));
  gpudata *out = word(0);
  for (unsigned int own = 0; own < 2; own++) {
    gpuprogram *program =
        build(SOURCE(.path = data_file("basic.cl"), .flags = own ? GA_PROGRAM_OWN_STREAM : 0));
    gpustream *stream = NULL;
    gpustream *added = NULL;
    unsigned int count = 0;
    OK(gpuprogram_stream(program, &stream));
    OK(gpuprogram_add_stream(program, 0, &added));
    OK(gpuprogram_stream_count(program, &count));
    assert_int_equal(stream != shared, own);
    assert_int_equal(count, own + 1);

    OK(call_once(kernel_of(program, "blend"), ARGS(UINT(rounds_for(A_WHILE)), out, out)));
    assert_false(is_done(record(stream)));
    OK(gpudata_memset_async(out, 0, 4, 0, ORDER(.stream = added)));
    assert_int_equal(first_word(out), 0);
  }
}

TEST(kernel_runs_on_the_stream_that_was_set) {
  GpuKernel *k = kernel("blend");
  gpustream *stream = new_stream();
  gpudata *out = word(0);
  OK(GpuKernel_set_stream(k, stream));
  OK(call_once(k, ARGS(UINT(rounds_for(A_WHILE)), out, out)));
  assert_false(is_done(record(stream)));
}
