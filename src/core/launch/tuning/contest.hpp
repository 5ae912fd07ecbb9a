// The trials of one variant's shapes.
#pragma once

#include "core/launch/tuning/checked_trial.hpp"
#include "core/launch/tuning/search.hpp"
#include "core/launch/tuning/shape_timer.hpp"
#include "core/launch/tuning/tuner.hpp"

#include <deque>

namespace ga {

/// A challenger must take less than this share of the holder's time.
constexpr double clear_win = 0.99;

/// Throws `error` if it has left the context unusable.
void check_survived(Context &context, const Error &error);

class Contest {
public:
  using Report = std::function<void(const Trial &)>;

  /// `launch` has the scheduler's shape.
  Contest(Kernel &kernel, const Launch &launch, const Arguments &arguments, Outputs &outputs,
          Stopwatch &stopwatch, Report report);

  /// Runs the scheduler's shape, and leaves its output in place.
  void run_once();
  /// Runs the scheduler's shape, and says whether its output is the reference's.
  bool matches_reference();
  /// The scheduler's shape must be known to be right. With no space, it is the only one.
  Trial run(const std::optional<SearchSpace> &space);

private:
  double time(const SearchSpace &space, const Shape &shape);
  bool has_room(const SearchSpace &space, const Shape &shape);
  bool verify(Trial &trial);
  void measure(Trial &entrant);
  std::vector<Trial *> ranked();
  void race(const std::vector<Trial *> &finalists);

  Context &context_;
  Outputs &outputs_;
  Stopwatch &stopwatch_;
  ShapeTimer timer_;
  CheckedTrial checked_;
  Report report_;
  std::deque<Trial> entrants_; ///< The scheduler's shape first.
  std::vector<Shape> cleared_; ///< Those that gave the right output, and stayed in bounds.
};

} // namespace ga
