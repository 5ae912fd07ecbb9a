#include "core/launch/tuning/shape_timer.hpp"

#include "core/device/event.hpp"

#include <algorithm>
#include <cmath>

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

ShapeTimer::ShapeTimer(Context &context, Outputs &outputs,
                       std::function<void(const Shape &)> launch)
    : context_(context), outputs_(outputs), launch_(std::move(launch)) {}

double ShapeTimer::once(const Shape &shape) {
  outputs_.reset();
  const auto start = now();
  launch_(shape);
  return now()->seconds_since(*start);
}

ShapeTimer::Sample ShapeTimer::repeated(size_t count, const std::function<void()> &work) {
  const auto graph = make_ref<Graph>(context_);
  for (size_t i = 0; i < count; ++i) work();
  graph->end();
  return [this, graph, count] {
    outputs_.reset();
    // The device is busy with the first replay while the host queues the two that are timed.
    std::array<Ref<Event>, 3> ends;
    for (Ref<Event> &end : ends) {
      graph->launch(default_order);
      end = now();
    }
    return std::min(ends[2]->seconds_since(*ends[1]), ends[1]->seconds_since(*ends[0])) /
           static_cast<double>(count);
  };
}

double ShapeTimer::alone(const Shape &shape) {
  return std::min({once(shape), once(shape), once(shape)});
}

double ShapeTimer::undo_seconds() {
  constexpr size_t count = 16;
  std::optional<double> &seconds = undoes_numbers_ ? whole_undo_seconds_ : partial_undo_seconds_;
  if (!seconds)
    seconds = outputs_.has_undo(undoes_numbers_)
                  ? repeated(count, [&] { outputs_.undo(undoes_numbers_); })()
                  : 0;
  return *seconds;
}

ShapeTimer::Sample ShapeTimer::with_undo(const Shape &shape, double estimate) {
  return repeated(batch_size(estimate + undo_seconds()), [&] {
    outputs_.undo(undoes_numbers_);
    launch_(shape);
  });
}

ShapeTimer::Sample ShapeTimer::sampler(const Shape &shape, double estimate) {
  if (batch_size(estimate) == 1) return [this, shape] { return once(shape); };
  // The noise of an undo that is most of the time would drown the launch.
  const double undo = undo_seconds();
  if (undo > std::max(estimate, long_undo)) return [this, shape] { return alone(shape); };
  return [this, shape, undo, both = with_undo(shape, estimate)] {
    const double seconds = both() - undo;
    return seconds > undo / 16 ? seconds : alone(shape);
  };
}

// Counters and indices are always taken back between launches, or a kernel could run off the end
// of a buffer. Numbers that may drift are left to, if that leaves the time the same: the copies
// would empty the caches and blur the differences between shapes.
double ShapeTimer::calibrate(const Shape &shape) {
  const double rough = once(shape);
  if (batch_size(rough) == 1) return rough;
  if (!outputs_.may_drift([&] { launch_(shape); })) return sampler(shape, rough)();
  const double exact = with_undo(shape, rough)() - undo_seconds();
  undoes_numbers_ = false;
  // Twice, lest a pause make a launch that has no work left look like one that has.
  const Sample sample = sampler(shape, rough);
  const double drifting = std::min(sample(), sample());
  constexpr double copy_gap = 2e-6;
  if (std::abs(exact - drifting) < exact / 4 + copy_gap) return drifting;
  undoes_numbers_ = true;
  return sampler(shape, rough)();
}

} // namespace ga
