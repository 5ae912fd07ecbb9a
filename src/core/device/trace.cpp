#include "core/device/trace.hpp"

#include "core/device/notifier.hpp"
#include "core/device/trace_json.hpp"
#include "core/process.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>

namespace ga {
namespace {

struct DeviceSpan {
  const char *category;
  std::string name;
  size_t bytes;
  size_t stream;
  Ref<Event> start;
  Ref<Event> end;
  double queued = trace_clock();
};

/// An event whose time on the trace's clock is known.
struct Anchor {
  Ref<Event> event;
  double time = 0;
  size_t track = 0;
};

using Claim = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

class Trace {
public:
  /// Fails with GA_INVALID_ERROR if this process or another is writing a trace there.
  void start(const std::string &path) {
    const std::lock_guard lock(mutex_);
    if (file_.is_open()) fail(GA_INVALID_ERROR, "a trace to {} is already running", path_);
    before_exit([] {
      if (is_tracing()) stop_trace();
    });
    const std::string host_track = track_json(0, "host");
    path_ = path;
    Claim claim(std::fopen(path.c_str(), "ae"), std::fclose);
    if (claim && flock(fileno(claim.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      fail(GA_INVALID_ERROR, "another process is writing its trace to {}", path);
    file_ = std::ofstream(path);
    if (!file_) fail(GA_SYS_ERROR, "cannot write the trace {}: {}", path, std::strerror(errno));
    claim_ = std::move(claim);
    tracks_ = 0;
    file_ << R"({"traceEvents":[)" << '\n' << host_track;
    trace_is_on = true;
  }

  void stop() {
    if (!trace_is_on.exchange(false)) fail(GA_INVALID_ERROR, "no trace is running");
    // At exit, work that never ends must not hold the process.
    const bool has_all = succeeds([this] { write_finished_spans(is_exiting ? 5 : 1e9); });
    std::unique_lock lock(mutex_);
    const auto spans = std::exchange(spans_, {});
    const auto anchors = std::exchange(anchors_, {});
    file_ << "\n]}\n";
    file_.close();
    claim_.reset();
    const bool written = has_all && !file_.fail();
    const std::string path = std::move(path_);
    lock.unlock();
    if (!written) fail(GA_SYS_ERROR, "cannot write all of the trace {}", path);
  }

  void add_host(const Label &label, double start) {
    const double seconds = trace_clock() - start;
    const std::lock_guard lock(mutex_);
    write(label, 0, static_cast<size_t>(gettid()), start, seconds);
  }

  void anchor(Context &context) {
    const std::lock_guard lock(mutex_);
    if (anchors_.contains(&context) || !is_tracing()) return;
    // On a stream of its own, the event is reached as soon as it is recorded.
    auto stream = context.new_resource(context.backend().stream_free);
    context.call(&ga_backend::stream_new, 0, 0, stream->out());
    Lane &lane = context.timeline().open(std::move(stream));
    const auto close = [&](Lane *opened) { context.timeline().close(*opened); };
    const std::unique_ptr<Lane, decltype(close)> closing(&lane, close);
    auto event = make_ref<Event>(context, lane);
    event->wait();
    const double time = trace_clock();
    file_ << ",\n" + track_json(++tracks_, context.device().id() + " " + context.info().name);
    anchors_[&context] = {std::move(event), time, tracks_};
  }

  /// Lets go of a context whose work has ended.
  void forget(Context &context) {
    {
      const std::scoped_lock lock(writing_, mutex_);
      const auto is_other = [&](const DeviceSpan &span) {
        return &span.start->context() != &context;
      };
      spans_.sort([&](const auto &a, const auto &b) { return is_other(a) < is_other(b); });
    }
    write_finished_spans(0);
    std::unique_lock lock(mutex_);
    const auto anchor = anchors_.extract(&context);
    lock.unlock();
  }

  void add_device(DeviceSpan span) {
    constexpr size_t batch = 256;
    const std::lock_guard lock(mutex_);
    if (!is_tracing()) return;
    spans_.push_back(std::move(span));
    if (++added_ % batch == 0) when([] { return true; }, [this](int) { write_finished_spans(0); });
  }

private:
  void write(const Label &label, size_t track, size_t row, double start, double seconds) {
    if (!file_.is_open()) return;
    file_ << ",\n" +
                 span_json({label.category, label.name, label.bytes, track, row, start, seconds});
  }

  void write_finished_spans(double timeout) {
    const std::lock_guard writer(writing_);
    for (;;) {
      std::unique_lock lock(mutex_);
      if (spans_.empty()) return;
      const DeviceSpan span = spans_.front();
      const auto found = anchors_.find(&span.start->context());
      const Anchor anchor = found == anchors_.end() ? Anchor{} : found->second;
      lock.unlock();
      bool is_running = false;
      double start = 0;
      double seconds = 0;
      // Work has no times if it failed, its device was reset, or its queue does not profile.
      const bool timed = anchor.event && succeeds([&] {
                           if ((is_running = !span.end->poll(timeout))) return;
                           start = anchor.time + span.start->seconds_since(*anchor.event);
                           seconds = span.end->seconds_since(*span.start);
                         });
      lock.lock();
      if (is_running || spans_.empty()) return;
      spans_.pop_front();
      write({span.category, span.name.c_str(), span.bytes}, anchor.track, span.stream,
            timed ? start : span.queued, seconds);
      if (!timed) continue;
      // CUDA gives times as floats, so they are exact only between events that are close.
      anchors_[&span.start->context()] = {span.start, start, anchor.track};
    }
  }

  std::mutex writing_;
  std::mutex mutex_;
  std::ofstream file_;
  Claim claim_{nullptr, std::fclose};
  std::string path_;
  std::list<DeviceSpan> spans_;
  std::map<Context *, Anchor> anchors_;
  size_t tracks_ = 0;
  size_t added_ = 0;
};

} // namespace

void start_trace(const std::string &path) { immortal<Trace>().start(path); }

void stop_trace() { immortal<Trace>().stop(); }

void start_trace_from_environment() {
  [[maybe_unused]] static const bool once = [] {
    const std::string path = environment("GPUARRAY_TRACE");
    if (!path.empty() && !is_tracing()) try {
        // Children and the ranks of a job inherit the variable.
        if (!succeeds([&] { start_trace(path); })) {
          start_trace(std::filesystem::is_regular_file(path) ? formatted("{}.{}", path, getpid())
                                                             : path);
        }
      } catch (const Error &error) {
        fail(error.code(), "GPUARRAY_TRACE: {}", error.what());
      }
    return true;
  }();
}

double trace_clock() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void trace_host(const Label &label, double start) noexcept {
  if (is_tracing()) succeeds([&] { immortal<Trace>().add_host(label, start); });
}

void end_context_spans(Context &context) noexcept {
  if (!is_tracing()) return;
  context.settle();
  succeeds([&] { immortal<Trace>().forget(context); });
}

Ref<Event> begin_device_span(Context &context, Lane &lane) {
  immortal<Trace>().anchor(context);
  return make_ref<Event>(context, lane);
}

void end_device_span(const Label &label, Lane &lane, Ref<Event> start) {
  auto end = make_ref<Event>(start->context(), lane);
  immortal<Trace>().add_device(
      {label.category, label.name, label.bytes, lane.number, std::move(start), std::move(end)});
}

} // namespace ga
