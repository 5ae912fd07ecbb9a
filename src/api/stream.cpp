#include "api/handles.hpp"

using namespace ga;

int gpucontext_stream(gpucontext *ctx, gpustream **stream) {
  return guard([&] {
    auto &lent = result(stream, "stream");
    unwrap(ctx).check_alive();
    lent = &unwrap(ctx).stream();
  });
}

int gpustream_new(gpustream **stream, gpucontext *ctx, int priority) {
  return guard([&] {
    auto &made = result(stream, "stream");
    made = Stream::make(unwrap(ctx), priority).detach();
  });
}

int gpustream_wrap(gpustream **stream, gpucontext *ctx, void *native) {
  return guard([&] {
    auto &made = result(stream, "stream");
    made = Stream::wrap(unwrap(ctx), native).detach();
  });
}

void gpustream_release(gpustream *stream) {
  if (stream && !static_cast<Stream *>(stream)->is_lent()) release_handle<Stream>(stream);
}

int gpustream_native(gpustream *stream, void **native) {
  return guard([&] {
    unwrap(stream).context().check_alive();
    required(native, "native") = unwrap(stream).native();
  });
}

int gpustream_priority(gpustream *stream, int *priority) {
  return guard([&] { required(priority, "priority") = unwrap(stream).priority(); });
}

int gpustream_sync(gpustream *stream) {
  return guard([&] { unwrap(stream).sync(); });
}

int gpustream_wait(gpustream *stream, gpuevent *event) {
  return guard([&] { unwrap(stream).wait(unwrap(event)); });
}

int gpuevent_record(gpuevent **event, gpustream *stream) {
  return guard([&] {
    auto &made = result(event, "event");
    made = unwrap(stream).record().detach();
  });
}

void gpuevent_release(gpuevent *event) { release_handle<Event>(event); }

int gpuevent_poll(gpuevent *event, double timeout, int *done) {
  return guard([&] {
    auto &answer = result(done, "done");
    answer = unwrap(event).poll(checked_timeout(timeout));
    if (answer) unwrap(event).context().raise_faults();
  });
}

int gpuevent_wait(gpuevent *event) {
  return guard([&] {
    unwrap(event).wait();
    unwrap(event).context().raise_faults();
  });
}

int gpuevent_elapsed(gpuevent *start, gpuevent *end, double *seconds) {
  return guard([&] {
    auto &answer = result(seconds, "seconds");
    answer = unwrap(end).seconds_since(unwrap(start));
  });
}

int gpuevent_notify(gpuevent *event, gpucallback callback, void *user) {
  return guard([&] {
    unwrap(event).context().check_alive();
    unwrap(event).notify(required_callback(callback), user);
  });
}
