/** @file Buffers: bounds, copies, fills, views, flags and host-visible memory. */
#include "harness/harness.h"

TEST(buffer_is_read_and_written_at_offsets) {
  char *expected = random_bytes(1001, 1);
  gpudata *buffer = buffer_of(expected, 1001);
  OK(gpudata_write(buffer, 997, "tail", 4));
  memcpy(expected + 997, "tail", 4); // NOLINT(bugprone-not-null-terminated-result)
  char middle[7];
  OK(gpudata_read(middle, buffer, 3, sizeof middle));
  assert_memory_equal(middle, expected + 3, sizeof middle);
  assert_memory_equal(contents(buffer), expected, 1001);
}

TEST(buffer_knows_its_context_size_and_references) {
  gpudata *buffer = zeros(1001);
  gpucontext *owner = NULL;
  size_t size = 0;
  unsigned int references = 0;
  gpudata_retain(buffer);
  OK(gpudata_property(buffer, GA_BUFFER_PROP_REFCNT, &references));
  assert_int_equal(references, 2);
  gpudata_release(buffer);
  OK(gpudata_property(buffer, GA_BUFFER_PROP_CTX, &owner));
  OK(gpudata_property(buffer, GA_BUFFER_PROP_SIZE, &size));
  assert_ptr_equal(owner, context);
  assert_ptr_equal(gpudata_context(buffer), context);
  assert_int_equal(size, 1001);
}

TEST(empty_buffers_and_copies_are_legal) {
  gpudata *empty = buffer_of(NULL, 0);
  gpudata *other = zeros(8);
  OK(gpudata_write(empty, 0, NULL, 0));
  OK(gpudata_read(NULL, other, 8, 0));
  OK(gpudata_move(other, 8, empty, 0, 0));
  OK(gpudata_memset(empty, 0, 1));
  OK(gpudata_memset(other, 8, 1));
  OK(gpudata_sync(empty));
  run(kernel("add"), 0, ARGS(SIZE(0), UINT(1), empty));
  assert_memory_equal(contents(other), host_memory(8), 8);
}

TEST(range_past_the_end_is_refused) {
  void *host = random_bytes(200, 2);
  gpudata *buffer = buffer_of(host, 100);
  gpudata *large = zeros(200);
  gpudata *view = NULL;
  const size_t ranges[][2] = {{0, 101}, {97, 4}, {101, 0}, {SIZE_MAX, 2}, {2, SIZE_MAX}};
  for (size_t i = 0; i < COUNT(ranges); i++) {
    const size_t at = ranges[i][0];
    const size_t size = ranges[i][1];
    FAILS(gpudata_read(host, buffer, at, size), GA_VALUE_ERROR, "100");
    FAILS(gpudata_write(buffer, at, host, size), GA_VALUE_ERROR, "100");
    FAILS(gpudata_move(buffer, at, large, 0, size), GA_VALUE_ERROR);
    FAILS(gpudata_move(large, 0, buffer, at, size), GA_VALUE_ERROR);
    FAILS(gpudata_transfer(buffer, at, large, 0, size), GA_VALUE_ERROR);
    FAILS(gpudata_read_async(host, buffer, at, size, NULL), GA_VALUE_ERROR, "100");
    FAILS(gpudata_write_async(buffer, at, host, size, NULL), GA_VALUE_ERROR, "100");
    FAILS(gpudata_memset_async(buffer, at, size, 0, NULL), GA_VALUE_ERROR, "100");
    FAILS(gpudata_view(&view, buffer, at, size), GA_VALUE_ERROR, "100");
  }
  FAILS(gpudata_memset(buffer, 101, 0), GA_VALUE_ERROR, "101", "100");
  assert_memory_equal(contents(buffer), random_bytes(100, 2), 100);
}

TEST(bad_allocation_is_refused_and_the_context_goes_on) {
  FAILS(try_alloc(context, (size_t)1 << 50, NULL, 0), GA_MEMORY_ERROR, "1125899906842624");
  FAILS(try_alloc(context, SIZE_MAX, NULL, 0), GA_MEMORY_ERROR);
  FAILS(try_alloc(context, 8, NULL, GA_BUFFER_READ_ONLY | GA_BUFFER_WRITE_ONLY), GA_VALUE_ERROR);
  FAILS(try_alloc(context, 8, NULL, GA_BUFFER_HOST | GA_BUFFER_MANAGED), GA_VALUE_ERROR);
  assert_int_equal(first_word(buffer_of(UINT(7), 4)), 7);
}

TEST(memset_sets_every_byte_at_every_size_and_offset) {
  for (size_t size = 1; size <= 33; size++) {
    for (size_t offset = 0; offset < size && offset < 5; offset++) {
      char *expected = random_bytes(size, size);
      gpudata *buffer = buffer_of(expected, size);
      OK(gpudata_memset(buffer, offset, 0x1AB));
      memset(expected + offset, 0xAB, size - offset);
      assert_memory_equal(contents(buffer), expected, size);
    }
  }
}

TEST(move_within_a_buffer_may_overlap) {
  const size_t moves[][3] = {{0, 1, MIB - 1}, {4099, 0, MIB / 2}, {5, 5, 99}, {0, 100, 100}};
  char *expected = random_bytes(MIB, 3);
  gpudata *buffer = buffer_of(expected, MIB);
  for (size_t i = 0; i < COUNT(moves); i++) {
    OK(gpudata_move(buffer, moves[i][0], buffer, moves[i][1], moves[i][2]));
    memmove(expected + moves[i][0], expected + moves[i][1], moves[i][2]);
  }
  OK(gpudata_move(view_of(buffer, 4096, 65536), 0, buffer, 0, 65536));
  memmove(expected + 4096, expected, 65536);
  assert_true(memcmp(contents(buffer), expected, MIB) == 0);
}

TEST(move_between_contexts_is_refused) {
  gpudata *foreign = buffer_in(new_context(device_id), 8, NULL, 0);
  FAILS(gpudata_move(zeros(8), 0, foreign, 0, 8), GA_VALUE_ERROR, "context");
}

TEST(write_is_done_with_host_memory_when_it_returns) {
  void *pinned = NULL;
  OK(gpucontext_alloc_pinned(context, MIB, &pinned));
  gpudata *buffer = zeros(MIB);
  for (void **host = ARGS(host_memory(MIB), pinned, NULL); *host; host++) {
    for (size_t size = 4; size <= MIB; size *= 512) {
      blend_after(0.02, buffer, buffer, NULL);
      memset(*host, 1, size);
      OK(gpudata_write(buffer, 0, *host, size));
      gpudata *initialised = buffer_of(*host, size);
      memset(*host, 2, size);
      assert_int_equal(((char *)contents(buffer))[size - 1], 1);
      assert_int_equal(((char *)contents(initialised))[size - 1], 1);
    }
  }
  OK(gpucontext_free_pinned(context, pinned));
}

TEST(device_cannot_write_a_read_only_buffer) {
  gpudata *fixed = buffer_in(context, 4, UINT(7), GA_BUFFER_READ_ONLY);
  gpudata *out = zeros(4);
  FAILS(gpudata_move(fixed, 0, out, 0, 4), GA_READONLY_ERROR, "read-only");
  FAILS(gpudata_memset(fixed, 0, 0), GA_READONLY_ERROR);
  FAILS(gpudata_memset(view_of(fixed, 0, 4), 0, 0), GA_READONLY_ERROR);
  FAILS(call_once(kernel("blend"), ARGS(UINT(0), out, fixed)), GA_READONLY_ERROR, "blend", "2");
  OK(gpudata_write(fixed, 0, UINT(8), 4));
  OK(call_once(kernel("blend"), ARGS(UINT(0), fixed, out)));
  assert_int_equal(first_word(out), 9);
}

TEST(device_cannot_read_a_write_only_buffer) {
  gpudata *sink = buffer_in(context, 4, NULL, GA_BUFFER_WRITE_ONLY);
  gpudata *other = buffer_of(UINT(7), 4);
  FAILS(gpudata_move(other, 0, sink, 0, 4), GA_WRITEONLY_ERROR, "write-only");
  FAILS(call_once(kernel("blend"), ARGS(UINT(0), sink, other)), GA_WRITEONLY_ERROR, "blend", "1");
  OK(gpudata_move(sink, 0, other, 0, 4));
  assert_int_equal(first_word(sink), 7);
}

TEST(view_is_part_of_its_parent_and_outlives_it) {
  gpudata *parent = gpudata_alloc(context, 16 * KIB, host_memory(16 * KIB), GA_BUFFER_INIT, NULL);
  gpudata *whole = view_of(parent, 0, 16 * KIB);
  gpudata *half = view_of(parent, 8 * KIB, 8 * KIB);
  gpudata *word = view_of(half, 4 * KIB, 4);
  gpudata_release(parent);
  zeros(16 * KIB);
  OK(gpudata_memset(word, 0, 1));
  run(kernel("add"), 1, ARGS(SIZE(1), UINT(1), word));
  uint32_t *expected = host_memory(16 * KIB);
  expected[3 * KIB] = 0x01010102;
  assert_memory_equal(contents(whole), expected, 16 * KIB);
}

TEST(view_at_an_odd_offset_works_or_is_called_unaligned) {
  gpudata *buffer = buffer_of("abcdefgh", 8);
  gpudata *view = NULL;
  if (property(GA_DEVICE_NATIVE_ADDRESSES))
    assert_memory_equal(contents(view_of(buffer, 3, 4)), "defg", 4);
  else
    FAILS(gpudata_view(&view, buffer, 3, 4), GA_UNALIGNED_ERROR, "3");
}

TEST(share_tells_whether_memory_is_in_common) {
  gpudata *buffer = zeros(8 * KIB);
  gpudata *low = view_of(buffer, 0, 4 * KIB);
  gpudata *high = view_of(buffer, 4 * KIB, 4 * KIB);
  assert_int_equal(gpudata_share(buffer, buffer, NULL), 1);
  assert_int_equal(gpudata_share(high, buffer, NULL), 1);
  assert_int_equal(gpudata_share(low, high, NULL), 0);
  assert_int_equal(gpudata_share(buffer, zeros(8 * KIB), NULL), 0);
}

TEST(offset_over_4_gib_does_not_wrap) {
  const size_t far = 4 * GIB;
  int64_t most = 0;
  gpudevice_property(device, GA_DEVICE_MAX_ALLOCATION, &most, NULL);
  skip_unless((size_t)most >= far + GIB, "the device promises no buffer this large");
  gpudata *buffer = buffer_of(NULL, far + 16);
  uint32_t words[4];
  OK(gpudata_write(buffer, 0, (uint32_t[]){1, 2, 3, 4}, 16));
  OK(gpudata_memset(buffer, far, 0xff));
  OK(gpudata_write(buffer, far, UINT(5), 4));
  OK(gpudata_move(buffer, far + 4, buffer, 12, 4));
  OK(call_once(kernel_of(build_file("shapes.cl"), "store_at"),
               ARGS(SIZE(far / 4 + 2), UINT(6), buffer)));
  OK(gpudata_read(words, buffer, far, 16));
  assert_memory_equal(words, ((uint32_t[]){5, 4, 6, UINT32_MAX}), 16);
  OK(gpudata_read(words, buffer, 0, 16));
  assert_memory_equal(words, ((uint32_t[]){1, 2, 3, 4}), 16);
}

static void check_host_visible(int feature, int flag) {
  int64_t offered = 0;
  gpudevice_property(device, feature, &offered, NULL);
  if (!offered) {
    // Such a device may still keep a buffer in host memory, where the host has no address for it.
    int code = try_alloc(context, 8, NULL, flag);
    if (code == GA_NO_ERROR && flag == GA_BUFFER_HOST)
      code = gpudata_host_pointer(buffer_in(context, 8, NULL, flag), &(void *){0});
    FAILS(code, GA_DEVSUP_ERROR);
    return;
  }
  gpudata *buffer = buffer_in(context, 8, (uint32_t[]){1, 2}, flag);
  uint32_t *words = NULL;
  OK(gpudata_host_pointer(buffer, (void **)&words));
  OK(gpudata_sync(buffer));
  words[1] += 10;
  run(kernel("add"), 2, ARGS(SIZE(2), UINT(100), buffer));
  OK(gpudata_sync(buffer));
  assert_memory_equal(words, ((uint32_t[]){101, 112}), 8);
  assert_memory_equal(contents(buffer), words, 8);
}

TEST(mapped_memory_is_seen_by_both_sides_or_refused) {
  check_host_visible(GA_DEVICE_MAPPED_HOST_MEMORY, GA_BUFFER_HOST);
}

TEST(managed_memory_is_seen_by_both_sides_or_refused) {
  check_host_visible(GA_DEVICE_MANAGED_MEMORY, GA_BUFFER_MANAGED);
}

TEST(device_memory_has_no_host_pointer) {
  void *pointer = NULL;
  FAILS(gpudata_host_pointer(zeros(8), &pointer), GA_VALUE_ERROR);
}

TEST(pinned_memory_serves_asynchronous_copies) {
  char *pinned = NULL;
  OK(gpucontext_alloc_pinned(context, 2 * MIB, (void **)&pinned));
  memcpy(pinned, random_bytes(MIB, 4), MIB);
  gpudata *buffer = buffer_of(NULL, MIB);
  gpuevent **done = new_future();
  OK(gpudata_write_async(buffer, 0, pinned, MIB, ORDER(.stream = new_stream())));
  OK(gpudata_read_async(pinned + MIB, buffer, 0, MIB, ORDER(.done = done)));
  OK(gpuevent_wait(*done));
  assert_true(memcmp(pinned + MIB, random_bytes(MIB, 4), MIB) == 0);
  FAILS(gpucontext_free_pinned(context, host_memory(8)), GA_VALUE_ERROR);
  OK(gpucontext_free_pinned(context, pinned));
}
