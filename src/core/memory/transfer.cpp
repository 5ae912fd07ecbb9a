#include "core/memory/transfer.hpp"

#include "core/memory/copy.hpp"
#include "core/memory/staging.hpp"

#include <algorithm>

namespace ga {
namespace {

void check_host_copy(const Buffer &buffer, const HostCopy &copy) {
  const char *what = copy.to_device ? "a write" : "a read";
  buffer.check_range(what, copy.offset, copy.size);
  if (!copy.host && copy.size != 0)
    fail(GA_VALUE_ERROR, "the host memory of {} of {} bytes is NULL", what, copy.size);
}

/// Shows a copy to the work that other threads queue meanwhile, if there is another stream for it.
class CopyNotice {
public:
  CopyNotice(Context &context, Lane &lane, const Access &access) {
    if (context.timeline().lane_count() == 1) return;
    copy_ = std::make_shared<OpenCopy>(lane, access.writes);
    access.history->open_copies.push_back(copy_);
    access.history->only_lane = nullptr;
  }
  CopyNotice(const CopyNotice &) = delete;
  CopyNotice &operator=(const CopyNotice &) = delete;
  ~CopyNotice() {
    mark_as_queued();
    if (copy_) copy_->is_closed = true;
  }

  void mark_as_queued() {
    if (!copy_) return;
    copy_->is_queued = true;
    copy_->is_queued.notify_all();
  }

private:
  std::shared_ptr<OpenCopy> copy_;
};

/// The driver may block in `queue`, so it runs without the context's lock. `queue` is told whether
/// the stream is idle.
template <class Queue>
void submit_unlocked(Buffer &buffer, bool writes, const gpuorder &order, const Label &label,
                     Queue queue) {
  Context &context = buffer.context();
  await_foreign_events(context, order);
  const auto alive = context.keep_alive();
  const Access accesses[] = {buffer.access(writes)};
  auto held = context.lock();
  context.refuse_recording("a copy to or from the host or another context");
  Submission work(context.stream(), order, accesses);
  Lane &lane = work.stream().lane();
  const Mark earlier{&lane, lane.last};
  CopyNotice notice(context, lane, accesses[0]);
  held.unlock();
  const bool is_done = queue(work.stream().native(), earlier.is_done());
  notice.mark_as_queued();
  if (is_done) note_done(earlier);
  if (is_done && !is_tracing()) return;
  held.lock();
  if (succeeds([&] { work.follow_histories(); })) return void(work.commit(label));
  // Work that cannot be noted must end now.
  held.unlock();
  context.settle();
  if (order.done) *order.done = work.stream().record().detach();
}

void submit_host_copy(Buffer &buffer, const HostCopy &copy, const gpuorder &order, bool waits) {
  check_host_copy(buffer, copy);
  Context &context = buffer.context();
  const Label label{"copy", copy.to_device ? "write" : "read", copy.size};
  bool is_left_queued = false;
  submit_unlocked(buffer, copy.to_device, order, label, [&](ga_stream stream, bool is_idle) {
    if (copy.size == 0) return false;
    if (waits && buffer.is_pooled() && copy_through_ring(context, copy, is_idle)) {
      is_left_queued = copy.to_device;
      return !is_left_queued;
    }
    if (!waits || !copy_in_stages(context, stream, copy)) copy.queue(context, stream, waits);
    return waits;
  });
  if (!is_left_queued) return;
  // Work that the library does not see may reach the buffer by its address, and counts on a
  // finished write.
  if (buffer.is_exported() || context.device().context_count() > 1) return buffer.sync();
  auto held = context.lock();
  Lane &lane = context.stream().lane();
  context.timeline().start_streams_after({&lane, lane.last});
  if (context.timeline().lane_count() == 1) return;
  held.unlock();
  buffer.sync();
}

HostCopy to_device(Buffer &dst, size_t offset, const void *src, size_t size) {
  return {dst.native, offset, const_cast<char *>(static_cast<const char *>(src)), size, true};
}

HostCopy to_host(void *dst, Buffer &src, size_t offset, size_t size) {
  return {src.native, offset, static_cast<char *>(dst), size, false};
}

bool copies_directly(const Context &to, const Context &from) {
  return to.native() == from.native() ||
         (to.backend().device_reaches && to.device().reaches(from.device()));
}

} // namespace

void write(Buffer &dst, size_t offset, const void *src, size_t size) {
  submit_host_copy(dst, to_device(dst, offset, src, size), default_order, true);
}

void read(void *dst, Buffer &src, size_t offset, size_t size) {
  submit_host_copy(src, to_host(dst, src, offset, size), default_order, true);
  src.context().raise_faults();
}

void write_async(Buffer &dst, size_t offset, const void *src, size_t size, const gpuorder &order) {
  submit_host_copy(dst, to_device(dst, offset, src, size), order, false);
}

void read_async(void *dst, Buffer &src, size_t offset, size_t size, const gpuorder &order) {
  submit_host_copy(src, to_host(dst, src, offset, size), order, false);
}

void transfer(Buffer &dst, size_t dst_offset, Buffer &src, size_t src_offset, size_t size) {
  Context &context = dst.context();
  if (&context == &src.context()) return copy(dst, dst_offset, src, src_offset, size);
  dst.check_range("the destination of a copy", dst_offset, size);
  src.check_range("the source of a copy", src_offset, size);
  dst.check_device_access("a copy", true);
  src.check_device_access("a copy", false);
  src.sync();
  const bool overlaps = dst.overlaps(dst_offset, size, src, src_offset, size);
  if (size != 0 && !overlaps && copies_directly(context, src.context())) {
    const auto source_alive = src.context().keep_alive();
    return submit_unlocked(dst, true, default_order, {"copy", "transfer", size},
                           [&](ga_stream stream, bool) {
                             context.call(&ga_backend::copy, stream, dst.native, dst_offset,
                                          src.native, src_offset, size);
                             context.call(&ga_backend::stream_sync, stream);
                             return true;
                           });
  }
  context.check_alive();
  const size_t piece = overlaps ? size : std::min<size_t>(size, 32U << 20);
  const auto bytes = std::make_unique_for_overwrite<char[]>(piece);
  for (size_t done = 0; done < size; done += piece) {
    read(bytes.get(), src, src_offset + done, std::min(piece, size - done));
    write(dst, dst_offset + done, bytes.get(), std::min(piece, size - done));
  }
}

} // namespace ga
