// A timed point in a stream's work.
#pragma once

#include "core/device/context.hpp"

struct gpuevent {};

namespace ga {

class Event : public gpuevent, public Counted<Event> {
public:
  /// Records the event. Needs the context's lock.
  Event(Context &context, Lane &lane)
      : context_(&context), fence_(context.timeline().record(lane, true)) {}

  Context &context() const { return *context_; }
  bool poll(double timeout) const { return are_reached(*context_, {&fence_, 1}, timeout); }
  void wait() const { wait_for(*context_, fence_); }
  /// Waits for both events.
  double seconds_since(const Event &start) const;
  void notify(gpucallback callback, void *user);

  /// Makes later work in `lane` wait for the event. Needs the context's lock.
  void hold_back(Lane &lane) const;

private:
  Ref<Context> context_;
  Fence fence_;
};

} // namespace ga
