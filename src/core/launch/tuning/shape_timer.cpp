#include "core/launch/tuning/shape_timer.hpp"

#include <algorithm>

namespace ga {
namespace {

/// The time to fill with launches, beside which the cost of starting a graph does not show.
constexpr double batch_seconds = 400e-6;

/// A shorter undo is steady enough to subtract, however short the launch.
constexpr double long_undo = 10e-6;

size_t batch_size(double each) {
  return static_cast<size_t>(std::clamp(batch_seconds / std::max(each, 1e-9), 1.0, 100.0));
}

} // namespace

ShapeTimer::ShapeTimer(Context &context, Outputs &outputs, Stopwatch &stopwatch,
                       std::function<void(const Shape &)> launch)
    : context_(context), outputs_(outputs), stopwatch_(stopwatch), launch_(std::move(launch)) {}

double ShapeTimer::once(const Shape &shape) {
  return stopwatch_.time([&] { outputs_.reset(); }, [&] { launch_(shape); });
}

ShapeTimer::Sample ShapeTimer::repeated(size_t count, const std::function<void()> &work) {
  const auto graph = make_ref<Graph>(context_);
  for (size_t i = 0; i < count; ++i) work();
  graph->end();
  return [this, graph, count] {
    const auto replay = [&] { graph->launch(default_order); };
    // The device is busy with the first replay while the host queues the two that are timed.
    const auto prepare = [&] {
      outputs_.reset();
      replay();
    };
    return stopwatch_.time(prepare, replay, 2) / static_cast<double>(count);
  };
}

double ShapeTimer::alone(const Shape &shape) {
  return std::min({once(shape), once(shape), once(shape)});
}

double ShapeTimer::undo_seconds() {
  constexpr size_t count = 16;
  if (!outputs_.has_undo()) return 0;
  if (!undo_seconds_) undo_seconds_ = repeated(count, [&] { outputs_.undo(); })();
  return *undo_seconds_;
}

ShapeTimer::Sample ShapeTimer::sampler(const Shape &shape, double estimate) {
  if (batch_size(estimate) == 1) return [this, shape] { return once(shape); };
  // The noise of an undo that is most of the time would drown the launch.
  const double undo = undo_seconds();
  if (undo > std::max(estimate, long_undo)) return [this, shape] { return alone(shape); };
  const Sample both = repeated(batch_size(estimate + undo), [&] {
    outputs_.undo();
    launch_(shape);
  });
  return [this, shape, undo, both] {
    const double seconds = both() - undo;
    return seconds > undo / 16 ? seconds : alone(shape);
  };
}

} // namespace ga
