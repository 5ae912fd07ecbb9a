/** @file A context whose kernels check their accesses. */
#include "harness/harness.h"

TEST(the_next_wait_gives_a_checked_kernels_mistake_once) {
  gpucontext *ctx = NULL;
  int flags = 0;
  OK(gpucontext_open_with(&ctx, device_id, GA_CONTEXT_CHECK));
  OK(gpucontext_flags(ctx, &flags));
  assert_int_equal(flags, GA_CONTEXT_CHECK);
  gpudata *out = buffer_in(ctx, 12, (uint32_t[]){0, 0, 0}, GA_BUFFER_INIT);
  GpuKernel *k = empty_kernel();
  OK(GpuKernel_init(k, ctx, 1,
                    LIST("#include \"cluda.h\"\n"
                         "KERNEL void mark(GLOBAL_MEM ga_uint *out) {\n out[LID_0] = 7; }"),
                    NULL, "mark", 1, (int[]){GA_BUFFER}, 0, NULL));
  gpucontext_deref(ctx);
  OK(GpuKernel_call(k, 1, SIZE(1), SIZE(4), 0, ARGS(out)));
  gpustream *stream = NULL;
  OK(gpucontext_stream(gpudata_context(out), &stream));
  Callback *callback = new_callback();
  OK(gpuevent_notify(record(stream), on_callback, callback));
  await_callback(callback);
  assert_int_equal(callback->status, GA_KERNEL_ERROR);
  FAILS(gpudata_sync(out), GA_KERNEL_ERROR,
        "<source>:3: mark wrote element 3 of `out`, which has 3, in thread (3, 0, 0) of block (0, "
        "0, 0)");
  assert_memory_equal(contents(out), ((uint32_t[]){7, 7, 7}), 12);
}
