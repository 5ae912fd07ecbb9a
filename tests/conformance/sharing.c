/** @file Memory that the host or another library uses too. */
#include "harness/harness.h"

static void release_buffer(void *buffer) { gpudata_release(buffer); }

static gpudata *shared(gpudata *buffer, gpustream *stream, int flags) {
  gpudata *view = NULL;
  OK(gpudata_shared_view(&view, buffer, stream, flags));
  return defer(release_buffer, view);
}

TEST(a_sharers_stream_is_ordered_both_ways) {
  gpustream *theirs = new_stream();
  gpudata *memory = zeros(4);
  gpuevent **before = new_future();
  gpuevent **ours = new_future();
  shared(memory, theirs, 0);
  blend_after(0.1, zeros(4), zeros(4), ORDER(.stream = theirs, .done = before));
  blend_after(0, zeros(4), memory, ORDER(.stream = new_stream(), .done = ours));
  OK(gpuevent_wait(*ours));
  assert_true(is_done(*before));

  ours = new_future();
  blend_after(0.1, zeros(4), memory, ORDER(.done = ours));
  OK(gpustream_sync(theirs));
  assert_true(is_done(*ours));
}

TEST(work_on_memory_that_the_host_shares_ends_with_its_call) {
  gpudata *memory = zeros(4);
  gpuevent **done = new_future();
  shared(memory, NULL, GA_SHARE_HOST);
  blend_after(0.1, zeros(4), memory, ORDER(.stream = new_stream(), .done = done));
  assert_true(is_done(*done));
}

TEST(a_reset_is_refused_while_memory_is_lent) {
  gpudevice *device = NULL;
  gpudata *memory = buffer_of(UINT(7), 4);
  OK(gpudevice_find(&device, device_id));
  shared(memory, NULL, GA_SHARE_LENT);
  FAILS(gpudevice_reset(device), GA_INVALID_ERROR, "another library");
  assert_int_equal(first_word(memory), 7);
}
