/** @file Copies to and from ordinary host memory. */
#include "harness/harness.h"

#include <pthread.h>

TEST(copies_of_any_size_and_alignment_move_exactly_their_bytes) {
  const size_t sizes[] = {1,        64 * KIB + 1,    24 * MIB - 101, 24 * MIB - 100, 24 * MIB - 1,
                          24 * MIB, 37 * MIB + 12345};
  const size_t room = 38 * MIB;
  const char *source = random_bytes(room, 8);
  char *expected = host_memory(room);
  char *got = host_memory(room);
  gpudata *buffer = buffer_of(expected, room);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    const size_t around = sizes[i] + 100;
    OK(gpudata_write(buffer, 3 + i, source + 1 + i * 7, sizes[i]));
    memcpy(expected + 3 + i, source + 1 + i * 7, sizes[i]);
    got[5 + around] = '!';
    OK(gpudata_read(got + 5, buffer, 1, around));
    CHECK(memcmp(got + 5, expected + 1, around) == 0 && got[5 + around] == '!',
          "a copy of %zu bytes went wrong", sizes[i]);
  }
}

TEST(small_writes_behind_slow_work_keep_their_bytes_and_their_order) {
  enum { WRITES = 400, BYTES = 4001 };
  const char *source = random_bytes(WRITES * BYTES, 9);
  char *reused = host_memory(BYTES);
  gpudata *buffer = zeros(WRITES * BYTES);
  gpudata *copy = zeros(WRITES * BYTES);
  gpustream *stream = new_stream();
  blend_after(0.05, zeros(4), buffer, ORDER(.stream = stream));
  for (size_t at = 0; at < WRITES * BYTES; at += BYTES)
    OK(gpudata_write(buffer, at, memcpy(reused, source + at, BYTES), BYTES));
  memset(reused, 0, BYTES);
  OK(gpudata_move_async(copy, 0, buffer, 0, WRITES * BYTES, ORDER(.stream = stream)));
  assert_true(memcmp(contents(copy), source, WRITES * BYTES) == 0);
}

TEST(small_write_from_pinned_memory_follows_the_read_that_fills_it) {
  void *pinned = NULL;
  OK(gpucontext_alloc_pinned(context, 4, &pinned));
  gpudata *first = zeros(4);
  gpudata *second = zeros(4);
  *(uint32_t *)pinned = 0;
  blend_after(0.05, buffer_of(UINT(6), 4), first, NULL);
  OK(gpudata_read_async(pinned, first, 0, 4, NULL));
  OK(gpudata_write(second, 0, pinned, 4));
  assert_int_equal(first_word(second), 7);
  OK(gpucontext_free_pinned(context, pinned));
}

TEST(small_write_comes_before_the_work_of_any_stream) {
  gpudata *in = zeros(4);
  gpudata *written = zeros(4);
  gpustream *stream = NULL;
  // The stream is made after the first write, and before the second.
  for (int round = 0; round < 2; round++) {
    gpudata *slow = zeros(4);
    blend_after(0.05, in, slow, NULL);
    gpuevent **before = new_future();
    OK(gpudata_memset_async(slow, 0, 0, 0, ORDER(.done = before)));
    OK(gpudata_write(written, 0, UINT(1), 4));
    if (!stream) stream = new_stream();
    OK(gpuevent_wait(record(stream)));
    assert_true(is_done(*before));
  }
}

TEST(large_copies_wait_for_other_streams_and_are_done_when_they_return) {
  const size_t size = 24 * MIB;
  gpustream *stream = new_stream();
  gpudata *buffer = zeros(size);
  gpudata *out = zeros(4);
  uint32_t *host = host_memory(size);
  blend_after(0.1, buffer_of(UINT(6), 4), buffer, ORDER(.stream = stream));
  OK(gpudata_read(host, buffer, 0, size));
  assert_int_equal(host[0], 7);

  blend_after(0.1, buffer, out, ORDER(.stream = stream));
  OK(gpudata_write(buffer, 0, memset(host, 1, size), size));
  memset(host, 2, size);
  assert_int_equal(first_word(out), 8);
  assert_true(memcmp(contents(buffer), memset(host, 1, size), size) == 0);
}

typedef struct {
  gpudata *buffer;
  char *sent;
  char *received;
  int code;
} RoundTrip;

static const size_t trip_size = 24 * MIB;

static void *make_round_trip(void *argument) {
  RoundTrip *trip = argument;
  trip->code = gpudata_write(trip->buffer, 0, trip->sent, trip_size) |
               gpudata_read(trip->received, trip->buffer, 0, trip_size);
  return NULL;
}

TEST(threads_make_large_copies_at_once) {
  RoundTrip trips[4];
  pthread_t threads[COUNT(trips)];
  for (size_t i = 0; i < COUNT(trips); i++)
    trips[i] = (RoundTrip){buffer_of(NULL, trip_size), random_bytes(trip_size, i),
                           host_memory(trip_size), -1};
  for (size_t i = 0; i < COUNT(trips); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, make_round_trip, &trips[i]), 0);
  for (size_t i = 0; i < COUNT(trips); i++) pthread_join(threads[i], NULL);
  for (size_t i = 0; i < COUNT(trips); i++) {
    OK(trips[i].code);
    assert_true(memcmp(trips[i].sent, trips[i].received, trip_size) == 0);
  }
}

#ifdef HAVE_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

/* Copies are not staged on a device that shares the host's memory, so a child says that it does
 * not. */
__attribute__((visibility("default"))) cl_int clGetDeviceInfo(cl_device_id device,
                                                              cl_device_info name, size_t size,
                                                              void *value, size_t *needed) {
  const __typeof__(&clGetDeviceInfo) real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  const cl_int result = real(device, name, size, value, needed);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && value && getenv("TEST_SEPARATE_MEMORY"))
    *(cl_bool *)value = CL_FALSE;
  return result;
}

CHILD(device_has_separate_memory) { assert_int_equal(property(GA_DEVICE_INTEGRATED), 0); }

TEST(copies_are_right_where_they_are_staged) {
  skip_unless(on_cuda() || on_opencl(), "the device's memory is the host's");
  skip_unless(on_cpu(), "the other tests of this group stage them on a GPU");
  for (const char **name = LIST("device_has_separate_memory",
                                "copies_of_any_size_and_alignment_move_exactly_their_bytes",
                                "small_writes_behind_slow_work_keep_their_bytes_and_their_order",
                                "small_write_from_pinned_memory_follows_the_read_that_fills_it",
                                "small_write_comes_before_the_work_of_any_stream",
                                "large_copies_wait_for_other_streams_and_are_done_when_they_return",
                                "threads_make_large_copies_at_once");
       *name; name++)
    RUN_CHILD(*name, "TEST_SEPARATE_MEMORY=1");
}
#endif
