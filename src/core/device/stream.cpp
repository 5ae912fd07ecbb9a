#include "core/device/stream.hpp"

#include "core/device/event.hpp"
#include "core/device/properties.hpp"

namespace ga {
namespace {

std::shared_ptr<Resource> new_native_stream(Context &context, int priority, bool is_default) {
  auto native = context.new_resource(context.backend().stream_free);
  context.call(&ga_backend::stream_new, priority, is_default, native->out());
  return native;
}

Ref<Stream> started(Context &context, std::unique_lock<std::mutex> &held,
                    std::shared_ptr<Resource> native, int priority, bool is_foreign) {
  auto stream = make_ref<Stream>(context, std::move(native), priority, false);
  // After a failure, the stream's destructor takes the lock.
  const auto moved = std::move(held);
  Timeline &timeline = context.timeline();
  stream->lane().is_foreign = is_foreign;
  if (!timeline.start().is_done() && !stream->is_captured())
    timeline.follow(stream->lane(), timeline.start());
  return stream;
}

} // namespace

Ref<Stream> Stream::make(Context &context, int priority) {
  if (priority != 0) {
    const Device &device = context.device();
    const int64_t most = number_if_known(device, GA_DEVICE_MAX_STREAM_PRIORITY).value_or(0);
    if (most == 0 && priority > 0)
      fail(GA_DEVSUP_ERROR, "{} does not support stream priorities", device.id());
    if (priority < 0 || priority > most)
      fail(GA_VALUE_ERROR, "stream priority {} is outside the range of {}, 0 to {}", priority,
           device.id(), most);
  }
  auto held = context.lock();
  return started(context, held, new_native_stream(context, priority, false), priority, false);
}

Ref<Stream> Stream::wrap(Context &context, ga_stream native) {
  auto held = context.lock();
  int priority = 0;
  context.call(&ga_backend::stream_check, native, &priority);
  auto borrowed = context.new_resource(nullptr);
  *borrowed->out() = native;
  return started(context, held, std::move(borrowed), priority, true);
}

std::unique_ptr<Stream> Stream::make_default(Context &context) {
  return std::make_unique<Stream>(context, new_native_stream(context, 0, true), 0, true);
}

Stream::Stream(Context &context, std::shared_ptr<Resource> native, int priority, bool is_default)
    : context_(context), owner_(is_default ? nullptr : &context), native_(native->get()),
      priority_(priority), is_lent_(is_default), lane_(context.timeline().open(std::move(native))) {
}

Stream::~Stream() {
  if (!owner_) return;
  succeeds([this] {
    const auto held = context_.lock();
    context_.timeline().close(lane_);
  });
}

void Stream::sync() {
  auto held = context_.lock();
  context_.refuse_recording("a wait");
  const Fence fence{{&lane_, lane_.last}, nullptr, lane_.stream};
  held.unlock();
  wait_for(context_, fence);
  context_.raise_faults();
}

void Stream::wait(Event &event) {
  auto held = context_.lock();
  context_.refuse_recording("a wait for an event");
  if (&event.context() == &context_) return event.hold_back(lane_);
  held.unlock();
  event.wait();
}

Ref<Event> Stream::record() {
  const auto held = context_.lock();
  context_.refuse_recording("an event");
  return make_ref<Event>(context_, lane_);
}

} // namespace ga
