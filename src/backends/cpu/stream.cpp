#include "backends/cpu/queue.hpp"

#include <mutex>
#include <unordered_set>

namespace ga::cpu {
namespace {

/// No other library makes streams of this backend, so a handle that is not here is a mistake.
struct LiveStreams {
  std::mutex mutex;
  std::unordered_set<ga_stream> set;

  static LiveStreams &get() {
    static LiveStreams *const streams = new LiveStreams;
    return *streams;
  }
};

const std::shared_ptr<Marker> &marker_of(ga_event event) {
  return *static_cast<std::shared_ptr<Marker> *>(event);
}

void stream_new(ga_context, int, int, ga_stream *stream) {
  auto made = std::make_unique<std::shared_ptr<Queue>>(std::make_shared<Queue>());
  const std::lock_guard lock(LiveStreams::get().mutex);
  LiveStreams::get().set.insert(made.get());
  *stream = made.release();
}

void stream_free(ga_context, ga_stream stream) {
  const std::unique_ptr<std::shared_ptr<Queue>> owned(
      static_cast<std::shared_ptr<Queue> *>(stream));
  const std::lock_guard lock(LiveStreams::get().mutex);
  LiveStreams::get().set.erase(stream);
}

void stream_check(ga_context, ga_stream stream, int *priority) {
  const std::lock_guard lock(LiveStreams::get().mutex);
  if (!LiveStreams::get().set.contains(stream))
    fail(GA_VALUE_ERROR, "{} is not a stream of cpu0", stream);
  *priority = 0;
}

void stream_sync(ga_context, ga_stream stream) { queue_of(stream).finish(); }

void stream_wait(ga_context, ga_stream stream, ga_event event) {
  queue_of(stream).follow(marker_of(event));
}

void event_record(ga_context, ga_stream stream, int, ga_event *event) {
  *event = new std::shared_ptr<Marker>(queue_of(stream).mark());
}

void event_free(ga_context, ga_event event) {
  const std::unique_ptr<const std::shared_ptr<Marker>> owned(&marker_of(event));
}

void event_poll(ga_context, ga_event event, int *done) { *done = Queue::poll(*marker_of(event)); }

void event_wait(ga_context, ga_event event) { Queue::wait(*marker_of(event)); }

void event_elapsed(ga_context, ga_event start, ga_event end, double *seconds) {
  *seconds = std::chrono::duration<double>(marker_of(end)->time - marker_of(start)->time).count();
}

} // namespace

void add_stream_functions(ga_backend &table) {
  table.stream_new = entry<stream_new>;
  table.stream_free = stream_free;
  table.stream_check = entry<stream_check>;
  table.stream_sync = entry<stream_sync>;
  table.stream_wait = entry<stream_wait>;
  table.event_record = entry<event_record>;
  table.event_free = event_free;
  table.event_poll = entry<event_poll>;
  table.event_wait = entry<event_wait>;
  table.event_elapsed = entry<event_elapsed>;
}

} // namespace ga::cpu
