/** @file The pool of device memory. */
#include "harness/harness.h"

static gpupool_info pool_of(gpucontext *ctx) {
  gpupool_info info = {.struct_size = sizeof info};
  OK(gpucontext_pool_info(ctx, &info));
  return info;
}

TEST(released_block_is_reused_and_counted) {
  gpucontext *ctx = new_context(device_id);
  gpudata *first = gpudata_alloc(ctx, 100000, NULL, 0, NULL);
  void *memory = native_memory(first);
  const size_t bin = pool_of(ctx).used_bytes;
  assert_in_range(bin, 100000, 200000);
  gpudata_release(first);
  assert_int_equal(pool_of(ctx).used_bytes, 0);
  assert_int_equal(pool_of(ctx).idle_bytes, bin);

  assert_ptr_equal(native_memory(buffer_in(ctx, 100000, NULL, 0)), memory);
  assert_ptr_not_equal(native_memory(buffer_in(ctx, 100000, NULL, 0)), memory);
  const gpupool_info info = pool_of(ctx);
  assert_int_equal(info.hits, 1);
  assert_int_equal(info.misses, 2);
  assert_int_equal(info.idle_bytes, 0);
  assert_int_equal(info.peak_bytes, 2 * bin);
}

TEST(idle_blocks_stay_within_the_limit_and_can_be_cleared) {
  gpucontext *ctx = new_context(device_id);
  size_t limit = 0;
  OK(gpucontext_get_setting(ctx, GA_SETTING_POOL_LIMIT, &limit));
  assert_int_equal(limit, property(GA_DEVICE_GLOBAL_MEMORY) / 4);
  OK(gpucontext_set_setting(ctx, GA_SETTING_POOL_LIMIT, 3 * MIB));
  gpudata *blocks[8];
  for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = gpudata_alloc(ctx, MIB, NULL, 0, NULL);
  for (size_t i = 0; i < COUNT(blocks); i++) gpudata_release(blocks[i]);
  assert_in_range(pool_of(ctx).idle_bytes, MIB, 3 * MIB);
  OK(gpucontext_clear_pool(ctx));
  assert_int_equal(pool_of(ctx).idle_bytes, 0);
}

TEST(live_buffers_never_share_a_block) {
  gpudata *live[64] = {0};
  uint32_t marks[COUNT(live)];
  uint64_t seed = 5;
  for (uint32_t step = 0; step < 2000 + COUNT(live); step++) {
    const size_t slot = step < 2000 ? next_random(&seed) % COUNT(live) : step - 2000;
    if (live[slot]) assert_int_equal(first_word(live[slot]), marks[slot]);
    gpudata_release(live[slot]);
    if (step >= 2000) continue;
    live[slot] = gpudata_alloc(context, 4 + next_random(&seed) % 9000, NULL, 0, NULL);
    OK(gpudata_write(live[slot], 0, &step, 4));
    marks[slot] = step;
  }
}

TEST(block_is_not_reused_until_its_work_ends) {
  gpustream *slow = new_stream();
  gpustream *quick = new_stream();
  gpudata *out = zeros(4);
  gpudata *doomed = gpudata_alloc(context, 4, UINT(7), GA_BUFFER_INIT, NULL);
  blend_after(A_WHILE, doomed, out, ORDER(.stream = slow));
  gpudata_release(doomed);
  for (int i = 0; i < 4; i++)
    OK(gpudata_memset_async(buffer_of(NULL, 4), 0, 4, 0xff, ORDER(.stream = quick)));
  assert_int_equal(first_word(out), 8);
}

TEST(full_device_frees_the_pool_and_tries_again) {
  skip_unless(on_cuda(), "only a CUDA device can be filled without harm");
  gpucontext *ctx = new_context(device_id);
  const size_t room = property(GA_DEVICE_FREE_MEMORY);
  OK(gpucontext_set_setting(ctx, GA_SETTING_POOL_LIMIT, room));
  OK(try_alloc(ctx, room / 10 * 4, NULL, 0));
  assert_true(pool_of(ctx).idle_bytes >= room / 10 * 4);
  buffer_in(ctx, room / 10 * 7, NULL, 0);
  assert_int_equal(pool_of(ctx).idle_bytes, 0);
  FAILS(try_alloc(ctx, room / 10 * 4, NULL, 0), GA_MEMORY_ERROR);
  assert_int_equal(first_word(buffer_in(ctx, 4, UINT(7), 0)), 7);
}
