#include "core/launch/tuning/shape_timer.hpp"

#include "core/device/event.hpp"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

/// The time to fill with launches, beside which the cost of starting a graph does not show.
constexpr double batch_seconds = 400e-6;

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

ShapeTimer::Sample ShapeTimer::sampler(const Shape &shape, double estimate) {
  if (batch_size(estimate) == 1) return [this, shape] { return once(shape); };
  const Sample both = repeated(batch_size(estimate + undo_seconds_), [&] {
    outputs_.undo(undoes_numbers_);
    launch_(shape);
  });
  return [both, undo = undo_seconds_] {
    const double seconds = both();
    // Noise must not make the difference negative, or change the order of two shapes.
    return std::max(seconds - undo, seconds / 64);
  };
}

// Counters and indices are always taken back between launches, or a kernel could run off the end
// of a buffer. Numbers are left to drift if that leaves the time the same: the copies would empty
// the caches and blur the differences between shapes.
double ShapeTimer::calibrate(const Shape &shape) {
  const double rough = once(shape);
  const auto time_with = [&](bool undoes_numbers) {
    constexpr size_t undo_count = 16;
    undoes_numbers_ = undoes_numbers;
    undo_seconds_ = outputs_.has_undo(undoes_numbers)
                        ? repeated(undo_count, [&] { outputs_.undo(undoes_numbers); })()
                        : 0;
    return sampler(shape, rough)();
  };
  if (batch_size(rough) == 1) return rough;
  const double exact = time_with(true);
  const double exact_undo = undo_seconds_;
  const double drifting = time_with(false);
  constexpr double copy_gap = 2e-6;
  if (std::abs(exact - drifting) < exact / 4 + copy_gap) return drifting;
  undoes_numbers_ = true;
  undo_seconds_ = exact_undo;
  return exact;
}

} // namespace ga
