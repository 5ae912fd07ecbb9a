#include "api/handles.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/pinned.hpp"
#include "core/memory/pool.hpp"
#include "core/memory/transfer.hpp"

using namespace ga;

int gpudata_write_async(gpudata *dst, size_t offset, const void *src, size_t size,
                        const gpuorder *order) {
  return guard([&] { write_async(unwrap(dst), offset, src, size, checked_order(order)); });
}

int gpudata_read_async(void *dst, gpudata *src, size_t offset, size_t size, const gpuorder *order) {
  return guard([&] { read_async(dst, unwrap(src), offset, size, checked_order(order)); });
}

int gpudata_move_async(gpudata *dst, size_t dst_offset, gpudata *src, size_t src_offset,
                       size_t size, const gpuorder *order) {
  return guard(
      [&] { copy(unwrap(dst), dst_offset, unwrap(src), src_offset, size, checked_order(order)); });
}

int gpudata_memset_async(gpudata *dst, size_t offset, size_t size, int value,
                         const gpuorder *order) {
  return guard([&] {
    fill(unwrap(dst), offset, size, static_cast<unsigned char>(value), checked_order(order));
  });
}

int gpudata_poll(gpudata *buffer, double timeout, int *done) {
  return guard([&] {
    auto &answer = result(done, "done");
    answer = unwrap(buffer).poll(checked_timeout(timeout));
  });
}

int gpudata_view(gpudata **view, gpudata *buffer, size_t offset, size_t size) {
  return guard([&] {
    auto &made = result(view, "view");
    made = unwrap(buffer).view(offset, size).detach();
  });
}

int gpudata_set_padding(gpudata *buffer, size_t bytes) {
  return guard([&] { unwrap(buffer).set_padding(bytes); });
}

int gpudata_wrap(gpudata **buffer, gpucontext *ctx, void *native, size_t size, int flags,
                 void (*release)(void *owner), void *owner) {
  return guard([&] {
    auto &made = result(buffer, "buffer");
    made = Buffer::wrap(unwrap(ctx), native, size, flags, [release, owner] {
             if (release) release(owner);
           }).detach();
  });
}

int gpudata_use(gpudata *buffer, gpustream *stream, int writes) {
  return guard([&] {
    Buffer &used = unwrap(buffer);
    used.use_on(stream ? unwrap(stream) : used.context().stream(), writes != 0);
  });
}

int gpudata_shared_view(gpudata **view, gpudata *buffer, gpustream *stream, int flags) {
  return guard([&] {
    auto &made = result(view, "view");
    made = unwrap(buffer).share(static_cast<Stream *>(stream), flags).detach();
  });
}

int gpudata_host_pointer(gpudata *buffer, void **pointer) {
  return guard([&] {
    auto &address = result(pointer, "pointer");
    address = unwrap(buffer).host_pointer();
  });
}

int gpucontext_alloc_pinned(gpucontext *ctx, size_t size, void **pointer) {
  return guard([&] {
    auto &address = result(pointer, "pointer");
    address = unwrap(ctx).part<PinnedMemory>().allocate(size);
  });
}

int gpucontext_free_pinned(gpucontext *ctx, void *pointer) {
  return guard([&] {
    Context &context = unwrap(ctx);
    if (pointer) context.part<PinnedMemory>().free(pointer);
  });
}

int gpucontext_pool_info(gpucontext *ctx, gpupool_info *info) {
  return guard([&] {
    unwrap(ctx).check_alive();
    fill_sized(info, "gpupool_info", unwrap(ctx).part<Pool>().info());
  });
}

int gpucontext_clear_pool(gpucontext *ctx) {
  return guard([&] {
    unwrap(ctx).check_alive();
    unwrap(ctx).part<Pool>().clear();
  });
}
