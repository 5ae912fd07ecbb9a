#include "api/handles.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"

using namespace ga;

gpudata *gpudata_alloc(gpucontext *ctx, size_t sz, void *data, int flags, int *ret) {
  return guard_value<gpudata *>(ret, nullptr, [&] {
    const bool has_data = (flags & GA_BUFFER_INIT) != 0;
    if (has_data && !data && sz != 0)
      fail(GA_VALUE_ERROR, "GA_BUFFER_INIT is set, and data is NULL");
    auto buffer = Buffer::allocate(unwrap(ctx), sz, flags & ~GA_BUFFER_INIT);
    if (has_data) write(*buffer, 0, data, sz);
    return buffer.detach();
  });
}

void gpudata_retain(gpudata *b) {
  if (b) static_cast<Buffer *>(b)->retain();
}

void gpudata_release(gpudata *b) { release_handle<Buffer>(b); }

int gpudata_share(gpudata *a, gpudata *b, int *ret) {
  return guard_value(ret, -1, [&] {
    return unwrap(a).overlaps(0, unwrap(a).size(), unwrap(b), 0, unwrap(b).size());
  });
}

int gpudata_move(gpudata *dst, size_t dstoff, gpudata *src, size_t srcoff, size_t sz) {
  return guard([&] { copy(unwrap(dst), dstoff, unwrap(src), srcoff, sz); });
}

int gpudata_transfer(gpudata *dst, size_t dstoff, gpudata *src, size_t srcoff, size_t sz) {
  return guard([&] { transfer(unwrap(dst), dstoff, unwrap(src), srcoff, sz); });
}

int gpudata_read(void *dst, gpudata *src, size_t srcoff, size_t sz) {
  return guard([&] { read(dst, unwrap(src), srcoff, sz); });
}

int gpudata_write(gpudata *dst, size_t dstoff, const void *src, size_t sz) {
  return guard([&] { write(unwrap(dst), dstoff, src, sz); });
}

int gpudata_memset(gpudata *dst, size_t dstoff, int data) {
  return guard([&] {
    Buffer &buffer = unwrap(dst);
    fill(buffer, dstoff, buffer.size() - std::min(dstoff, buffer.size()),
         static_cast<unsigned char>(data));
  });
}

int gpudata_sync(gpudata *b) {
  return guard([&] { unwrap(b).sync(); });
}

gpucontext *gpudata_context(gpudata *b) {
  return b ? &static_cast<Buffer *>(b)->context() : nullptr;
}
