/// The rows of the printed table.
#pragma once

#include <string>

namespace bench {

struct Target {
  /// What the ratio of a row means: our time over the peer's, or the peer's over ours.
  enum class Ratio { cost, speedup } ratio;
  double bound; ///< 0 for a row that only informs.

  /// This target where `applies`, and none elsewhere.
  Target only_if(bool applies) const { return {ratio, applies ? bound : 0}; }
};

inline Target at_most(double times) { return {Target::Ratio::cost, times}; }
inline Target faster_by(double times) { return {Target::Ratio::speedup, times}; }
inline constexpr Target no_target{Target::Ratio::cost, 0};

std::string time_text(double seconds);

void print_heading();

/// A row of two times and their ratio.
void compare(const std::string &what, double ours, const std::string &peer, double theirs,
             Target target);

/// A row of one figure, and the most that it may be.
void state(const std::string &what, double figure, Target target);

} // namespace bench
