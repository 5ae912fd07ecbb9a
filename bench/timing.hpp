#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace bench {

using Work = std::function<void()>;
/// Takes one measurement, in seconds.
using Sample = std::function<double()>;

inline double seconds(const Work &work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The host's time for one of the `count` operations that `work` does.
inline Sample each_of(size_t count, const Work &work) {
  return [=] { return seconds(work) / static_cast<double>(count); };
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values.at(values.size() / 2);
}

/// The median of each contender, after a round to warm up. They take turns, and each round starts
/// with the next one, so that drifting clocks and warm caches favour none.
inline std::vector<double> race(size_t rounds, const std::vector<Sample> &contenders) {
  for (const Sample &sample : contenders) sample();
  std::vector<std::vector<double>> times(contenders.size());
  for (size_t round = 0; round < rounds; round++) {
    for (size_t turn = 0; turn < contenders.size(); turn++) {
      const size_t who = (round + turn) % contenders.size();
      times[who].push_back(contenders[who]());
    }
  }
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

} // namespace bench
