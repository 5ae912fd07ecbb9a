// The time of one launch, on the arguments as the caller gave them.
#pragma once

#include "core/launch/graph.hpp"
#include "core/launch/tuning/outputs.hpp"
#include "core/launch/tuning/stopwatch.hpp"

namespace ga {

class ShapeTimer {
public:
  /// Takes one measurement, in seconds.
  using Sample = std::function<double()>;

  /// `launch` queues the kernel on the context's stream.
  ShapeTimer(Context &context, Outputs &outputs, Stopwatch &stopwatch,
             std::function<void(const Shape &)> launch);

  /// One run, whose time includes the gap before a launch. Its output stays in place.
  double once(const Shape &shape);
  /// For a shape that takes about `estimate`. Short launches are timed back to back, in a graph.
  Sample sampler(const Shape &shape, double estimate);

private:
  Sample repeated(size_t count, const std::function<void()> &work);
  double alone(const Shape &shape);
  double undo_seconds();

  Context &context_;
  Outputs &outputs_;
  Stopwatch &stopwatch_;
  std::function<void(const Shape &)> launch_;
  std::optional<double> undo_seconds_;
};

} // namespace ga
