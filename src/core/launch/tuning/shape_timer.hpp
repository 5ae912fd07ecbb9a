// The device's time for one launch, on the arguments as the caller gave them.
#pragma once

#include "core/launch/graph.hpp"
#include "core/launch/tuning/outputs.hpp"

namespace ga {

class ShapeTimer {
public:
  /// Takes one measurement, in seconds.
  using Sample = std::function<double()>;

  /// `launch` queues the kernel on the context's stream.
  ShapeTimer(Context &context, Outputs &outputs, std::function<void(const Shape &)> launch);

  /// One run, whose time includes the gap before a launch. Its output stays in place.
  double once(const Shape &shape);
  /// Decides how short runs are repeated, and returns the time of this shape.
  double calibrate(const Shape &shape);
  /// For a shape that takes about `estimate`. Short launches are timed back to back, in a graph.
  Sample sampler(const Shape &shape, double estimate);

private:
  Sample repeated(size_t count, const std::function<void()> &work);
  /// Of a launch and the undo before it.
  Sample with_undo(const Shape &shape, double estimate);
  double alone(const Shape &shape);
  double undo_seconds();
  Ref<Event> now() { return context_.stream().record(); }

  Context &context_;
  Outputs &outputs_;
  std::function<void(const Shape &)> launch_;
  bool undoes_numbers_ = true;
  std::optional<double> whole_undo_seconds_;
  std::optional<double> partial_undo_seconds_;
};

} // namespace ga
