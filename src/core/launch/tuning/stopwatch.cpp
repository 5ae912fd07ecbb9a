#include "core/launch/tuning/stopwatch.hpp"

#include "core/device/event.hpp"
#include "core/device/stream.hpp"
#include "core/device/trace.hpp"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

/// No device starts and ends work this soon. OpenCL drivers that keep no time give 0, or a count.
constexpr double least_real_time = 1e-7;

} // namespace

std::optional<double> Stopwatch::on_device(const Work &work, size_t rounds) {
  const double queued = trace_clock();
  std::vector<Ref<Event>> marks{context_.stream().record()};
  for (size_t round = 0; round < rounds; ++round) {
    work();
    marks.push_back(context_.stream().record());
  }
  marks.back()->wait();
  // A time that starts from a stamp of zero is far longer than the host has waited.
  const double most = 2 * (trace_clock() - queued);
  double least = INFINITY;
  for (size_t round = 0; round < rounds; ++round) {
    double seconds = 0;
    succeeds([&] { seconds = marks[round + 1]->seconds_since(*marks[round]); });
    if (!(seconds >= least_real_time && seconds <= most)) return std::nullopt;
    least = std::min(least, seconds);
  }
  return least;
}

double Stopwatch::on_host(const Work &work, size_t rounds) {
  context_.stream().sync();
  double least = INFINITY;
  for (size_t round = 0; round < rounds; ++round) {
    const double start = trace_clock();
    work();
    context_.stream().sync();
    least = std::min(least, trace_clock() - start);
  }
  return std::max(least, least_real_time);
}

double Stopwatch::time(const Work &prepare, const Work &work, size_t rounds) {
  if (!is_on_host_) {
    prepare();
    if (const auto seconds = on_device(work, rounds)) return *seconds;
    is_on_host_ = true;
  }
  prepare();
  return on_host(work, rounds);
}

} // namespace ga
