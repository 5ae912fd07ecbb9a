#include "core/memory/copy.hpp"

namespace ga {

void submit(const Move &move, const gpuorder &order) {
  Context &context = move.dst->context();
  await_foreign_events(context, order);
  const auto held = context.lock();
  if (Recorder *recorder = context.recorder()) {
    check_recordable(context, order);
    return recorder->record(move);
  }
  const Access accesses[] = {move.dst->access(true), move.src ? move.src->access(false) : Access{}};
  Submission work(context.stream(), order, std::span(accesses, move.src ? 2 : 1));
  move.queue(work.stream().native());
  work.commit({"copy", move.src ? "copy" : "fill", move.size});
}

void Move::queue(ga_stream stream) const {
  if (size == 0) return;
  const Context &context = dst->context();
  if (src)
    context.call(&ga_backend::copy, stream, dst->native, dst_offset, src->native, src_offset, size);
  else
    context.call(&ga_backend::fill, stream, dst->native, dst_offset, size, value);
}

void copy(Buffer &dst, size_t dst_offset, Buffer &src, size_t src_offset, size_t size,
          const gpuorder &order) {
  if (&dst.context() != &src.context())
    fail(GA_VALUE_ERROR, "the buffers belong to different contexts; use gpudata_transfer");
  dst.check_range("the destination of a copy", dst_offset, size);
  src.check_range("the source of a copy", src_offset, size);
  dst.check_device_access("a copy", true);
  src.check_device_access("a copy", false);
  if (!dst.overlaps(dst_offset, size, src, src_offset, size))
    return submit({Ref(&dst), dst_offset, Ref(&src), src_offset, size}, order);
  const Ref<Buffer> spare = Buffer::allocate(dst.context(), size);
  gpuorder first = order;
  first.done = nullptr;
  submit({spare, 0, Ref(&src), src_offset, size}, first);
  submit({Ref(&dst), dst_offset, spare, 0, size}, order);
}

void fill(Buffer &dst, size_t offset, size_t size, unsigned char value, const gpuorder &order) {
  dst.check_range("a fill", offset, size);
  dst.check_device_access("a fill", true);
  submit({Ref(&dst), offset, {}, 0, size, value}, order);
}

} // namespace ga
