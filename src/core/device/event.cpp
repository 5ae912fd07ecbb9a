#include "core/device/event.hpp"

#include "core/device/notifier.hpp"

#include <algorithm>

namespace ga {

double Event::seconds_since(const Event &start) const {
  if (&start.context() != &context())
    fail(GA_VALUE_ERROR, "the two events belong to different contexts");
  start.wait();
  wait();
  context_->raise_faults();
  const auto alive = context_->keep_alive();
  double seconds = 0;
  context_->call(&ga_backend::event_elapsed, start.fence_.event->get(), fence_.event->get(),
                 &seconds);
  return seconds;
}

void Event::notify(gpucallback callback, void *user) {
  const auto has_ended = [self = Ref(this)] {
    const bool is_done = self->poll(0);
    // A callback may ignore its status, and only wake a thread that then asks.
    if (is_done) self->context().raise_faults(false);
    return is_done;
  };
  when(has_ended, [=](int status) { callback(user, status); });
}

void Event::hold_back(Lane &lane) const {
  context_->call(&ga_backend::stream_wait, lane.stream->get(), fence_.event->get());
  uint64_t &followed = lane.followed[fence_.mark.lane];
  followed = std::max(followed, fence_.mark.step);
}

} // namespace ga
