/** @file NULL for a handle or a result is an error, or does nothing, and never crashes. */
#include "harness/harness.h"

#define REFUSED(call) FAILS(call, GA_VALUE_ERROR, "NULL")

HOST_TEST(releasing_null_does_nothing) {
  gpucontext_deref(NULL);
  gpucontext_props_del(NULL);
  gpudata_retain(NULL);
  gpudata_release(NULL);
  gpukernel_retain(NULL);
  gpukernel_release(NULL);
  gpuprogram_release(NULL);
  gpustream_release(NULL);
  gpuevent_release(NULL);
  GpuKernel_clear(NULL);
  GpuKernel_clear(empty_kernel());
  assert_null(gpudata_context(NULL));
  assert_null(gpukernel_context(NULL));
  assert_null(GpuKernel_context(empty_kernel()));
  assert_non_null(GpuKernel_error(NULL, GA_VALUE_ERROR));
}

HOST_TEST(null_device_or_context_is_refused) {
  void *out = host_memory(256);
  REFUSED(gpudevice_count(NULL));
  REFUSED(gpudevice_get(NULL, 0));
  REFUSED(gpudevice_property(NULL, GA_DEVICE_NAME, out, NULL));
  REFUSED(gpudevice_flags(NULL, out));
  REFUSED(gpudevice_can_access_peer(NULL, NULL, out));
  REFUSED(gpudevice_sync(NULL));
  REFUSED(gpudevice_reset(NULL));
  REFUSED(gpucontext_open(NULL, NULL));
  REFUSED(gpucontext_init(out, NULL, NULL));
  REFUSED(gpucontext_props_new(NULL));
  REFUSED(gpucontext_props_cuda_dev(NULL, 0));
  REFUSED(gpucontext_property(NULL, GA_CTX_PROP_DEVNAME, out));
  REFUSED(gpucontext_device(NULL, out));
  REFUSED(gpucontext_sync(NULL));
  REFUSED(gpucontext_get(NULL, GA_SETTING_POOL_LIMIT, out));
  REFUSED(gpucontext_stream(NULL, out));
  REFUSED(gpucontext_alloc_pinned(NULL, 8, out));
  REFUSED(gpucontext_pool_clear(NULL));
  REFUSED(try_alloc(NULL, 8, NULL, 0));
  REFUSED(gpustream_new(out, NULL, 0));
}

TEST(null_buffer_or_host_pointer_is_refused) {
  void *out = host_memory(256);
  gpudata *buffer = zeros(8);
  int code = GA_NO_ERROR;
  REFUSED(try_alloc(context, 8, NULL, GA_BUFFER_INIT));
  REFUSED(gpudata_read(out, NULL, 0, 8));
  REFUSED(gpudata_read(NULL, buffer, 0, 8));
  REFUSED(gpudata_write(NULL, 0, out, 8));
  REFUSED(gpudata_write(buffer, 0, NULL, 8));
  REFUSED(gpudata_move(buffer, 0, NULL, 0, 8));
  REFUSED(gpudata_transfer(NULL, 0, buffer, 0, 8));
  REFUSED(gpudata_memset(NULL, 0, 0));
  REFUSED(gpudata_sync(NULL));
  REFUSED(gpudata_poll(buffer, 0, NULL));
  REFUSED(gpudata_view(out, NULL, 0, 0));
  REFUSED(gpudata_property(buffer, GA_BUFFER_PROP_SIZE, NULL));
  REFUSED(gpudata_fill_async(buffer, 0, 8, 0, ORDER(.wait_event_count = 1)));
  REFUSED(gpudata_fill_async(buffer, 0, 8, 0, ORDER(.wait_buffers = out, .wait_buffer_count = 1)));
  assert_int_equal(gpudata_share(buffer, NULL, &code), -1);
  REFUSED(code);
}

TEST(null_kernel_or_source_is_refused) {
  void *out = host_memory(256);
  const char **source = LIST(VALUE_KERNEL("1"));
  const int types[] = {GA_BUFFER};
  GpuKernel *k = empty_kernel();
  REFUSED(GpuKernel_init(NULL, context, 1, source, NULL, "value", 1, types, 0, NULL));
  REFUSED(GpuKernel_init(k, NULL, 1, source, NULL, "value", 1, types, 0, NULL));
  REFUSED(GpuKernel_init(k, context, 1, NULL, NULL, "value", 1, types, 0, NULL));
  REFUSED(GpuKernel_init(k, context, 2, source, NULL, "value", 1, types, 0, NULL));
  REFUSED(GpuKernel_init(k, context, 1, source, NULL, NULL, 1, types, 0, NULL));
  REFUSED(GpuKernel_init(k, context, 1, source, NULL, "value", 1, NULL, 0, NULL));
  REFUSED(GpuKernel_from_program(k, NULL, "value", 0));
  REFUSED(call_once(NULL, NULL));
  FAILS(call_once(k, NULL), GA_VALUE_ERROR);
  FAILS(GpuKernel_setarg(k, 0, out), GA_VALUE_ERROR);
  FAILS(GpuKernel_sched(k, 1, SIZE(0), SIZE(0)), GA_VALUE_ERROR);

  k = kernel("add");
  REFUSED(GpuKernel_setarg(k, 0, NULL));
  REFUSED(GpuKernel_sched(k, 1, NULL, SIZE(0)));
  REFUSED(GpuKernel_call(k, 1, NULL, SIZE(1), 0, ARGS(SIZE(1), UINT(1), zeros(4))));
  REFUSED(call_once(k, ARGS(SIZE(1), NULL, zeros(4))));
  REFUSED(call_once(k, ARGS(SIZE(1), UINT(1), NULL)));
  REFUSED(GpuKernel_info(k, NULL));
  REFUSED(GpuKernel_tune(k, NULL, NULL, NULL));
}

HOST_TEST(null_program_stream_or_event_is_refused) {
  void *out = host_memory(256);
  REFUSED(gpuprogram_build(out, NULL, NULL));
  REFUSED(gpuprogram_wait(NULL));
  REFUSED(gpuprogram_log(NULL, out));
  REFUSED(gpuprogram_save(NULL, scratch("program")));
  REFUSED(gpuprogram_kernel_count(NULL, out));
  REFUSED(gpuprogram_cache_info(NULL));
  REFUSED(gpustream_sync(NULL));
  REFUSED(gpustream_wait(NULL, NULL));
  REFUSED(gpuevent_record(out, NULL));
  REFUSED(gpuevent_wait(NULL));
  REFUSED(gpuevent_elapsed(NULL, NULL, out));
  REFUSED(gpuevent_notify(NULL, on_callback, NULL));
}
