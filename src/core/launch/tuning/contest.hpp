// The trials of one variant's shapes.
#pragma once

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
          Report report);

  /// Runs the scheduler's shape, and keeps its output as the reference.
  void take_reference();
  /// Runs the scheduler's shape, and says whether its output is the reference's.
  bool matches_reference();
  /// Follows either of those. With no space, the scheduler's shape is the only one.
  Trial run(const std::optional<SearchSpace> &space);

private:
  struct Entrant : Trial {
    bool is_verified = false;
  };

  double time(const Shape &shape);
  void measure(Entrant &entrant);
  bool verify(Entrant &entrant);
  std::vector<Entrant *> ranked();
  void race(const std::vector<Entrant *> &finalists);

  Context &context_;
  Outputs &outputs_;
  ShapeTimer timer_;
  Report report_;
  std::deque<Entrant> entrants_; ///< The scheduler's shape first.
};

} // namespace ga
