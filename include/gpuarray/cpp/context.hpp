/** @file Contexts, streams and events. */
#pragma once

#include <gpuarray/context.h>
#include <gpuarray/cpp/handle.hpp>
#include <gpuarray/stream.h>

namespace ga {

class Event : public detail::Handle<gpuevent, gpuevent_release> {
public:
  /// Follows all the work now in the stream.
  explicit Event(gpustream *stream) : Handle(make(gpuevent_record, stream)) {}

  void wait() const { check(gpuevent_wait(get())); }

  /// Waits for both, and gives the device's time between them.
  double seconds_since(const Event &start) const {
    double seconds = 0;
    check(gpuevent_elapsed(start.get(), get(), &seconds));
    return seconds;
  }
};

class Context : public detail::Handle<gpucontext, gpucontext_deref> {
public:
  /// On a device such as "cuda0", or on the best.
  explicit Context(const char *device = nullptr) : Handle(make(gpucontext_open, device)) {}

  void sync() const { check(gpucontext_sync(get())); }

  /// An event on the default stream.
  Event record() const {
    gpustream *stream = nullptr;
    check(gpucontext_stream(get(), &stream));
    return Event(stream);
  }
};

class Stream : public detail::Handle<gpustream, gpustream_release> {
public:
  explicit Stream(const Context &context, int priority = 0)
      : Handle(make(gpustream_new, context.get(), priority)) {}

  void sync() const { check(gpustream_sync(get())); }
  void wait(const Event &event) const { check(gpustream_wait(get(), event.get())); }
  Event record() const { return Event(get()); }
};

} // namespace ga
