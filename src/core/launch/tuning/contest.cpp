#include "core/launch/tuning/contest.hpp"

#include "core/launch/tuning/safe_space.hpp"
#include "core/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ga {
namespace {

/// A launch that takes longer is timed well enough by one run.
constexpr double long_launch = 5e-3;

} // namespace

Contest::Contest(Kernel &kernel, const Launch &launch, const Arguments &arguments, Outputs &outputs,
                 Stopwatch &stopwatch, Report report)
    : context_(kernel.context()), outputs_(outputs), stopwatch_(stopwatch),
      timer_(
          context_, outputs, stopwatch,
          [&kernel, &arguments, launch](const Shape &shape) {
            gpuorder order = default_order;
            order.stream = &kernel.context().stream();
            kernel.launch_checked({shape, launch.shared, launch.is_cooperative}, arguments, order);
          }),
      checked_(kernel, launch, arguments, outputs), report_(std::move(report)),
      entrants_(1), cleared_{launch.shape} {
  entrants_[0].shape = launch.shape;
}

void Contest::run_once() { timer_.once(entrants_[0].shape); }

bool Contest::matches_reference() {
  if (verify(entrants_[0])) return true;
  report_(entrants_[0]);
  return false;
}

/// Runs it once, which gives it a rough time.
bool Contest::verify(Trial &trial) {
  auto why = checked_.mistake_in(trial.shape);
  if (!why) {
    trial.seconds = timer_.once(trial.shape);
    why = outputs_.fault();
  }
  if (why) {
    trial.status = GA_TRIAL_WRONG;
    trial.message = *why;
  } else {
    cleared_.push_back(trial.shape);
  }
  return !why;
}

// Memory that is sized by the shape stays inside the margins if the shape is at most twice one that
// is cleared. A kernel that loops gets to a larger grid by way of those between.
bool Contest::has_room(const SearchSpace &space, const Shape &shape) {
  if (std::ranges::any_of(cleared_, [&](const Shape &from) { return growth(from, shape) <= 2; }))
    return true;
  Trial step;
  step.shape = shape;
  size_t *widest = nullptr;
  for (unsigned d = 0; d < shape.nd; ++d)
    if (space.given.grid[d] == 0 && shape.grid[d] > (widest ? *widest : 1))
      widest = &step.shape.grid[d];
  if (!space.loops || !widest) return false;
  *widest = divide_up(*widest, 2);
  return has_room(space, step.shape) && verify(step);
}

/// Those that may still win, quickest first.
std::vector<Trial *> Contest::ranked() {
  std::vector<Trial *> list;
  for (Trial &entrant : entrants_)
    if (entrant.seconds > 0 && entrant.status <= GA_TRIAL_DROPPED) list.push_back(&entrant);
  std::ranges::stable_sort(list, {}, &Trial::seconds);
  return list;
}

void Contest::measure(Trial &entrant) {
  double rough = std::exchange(entrant.seconds, 0);
  const double best = ranked()[0]->seconds;
  constexpr double launch_gap = 15e-6;
  const double too_slow = 1.3 * best + launch_gap;
  // A CPU's driver compiles for each new shape, and a short run may have met a pause of the host.
  if (context_.info().kind == GA_KIND_CPU || (rough > too_slow && rough < long_launch))
    rough = std::min(rough, timer_.once(entrant.shape));
  if (rough > too_slow) entrant.status = GA_TRIAL_DROPPED;
  entrant.seconds = rough > std::min(too_slow, long_launch)
                        ? rough
                        : std::min(rough, timer_.sampler(entrant.shape, std::min(best, rough))());
}

double Contest::time(const SearchSpace &space, const Shape &shape) {
  auto entrant = std::ranges::find(entrants_, shape, &Trial::shape);
  if (entrant == entrants_.end()) {
    entrant = entrants_.emplace(entrant);
    entrant->shape = shape;
    try {
      if (!has_room(space, shape)) {
        entrants_.pop_back();
        return INFINITY;
      }
      if (verify(*entrant)) measure(*entrant);
    } catch (const Error &error) {
      check_survived(context_, error);
      entrant->status = GA_TRIAL_FAILED;
      entrant->message = error.what();
    }
    report_(*entrant);
  }
  return entrant->status == GA_TRIAL_FAILED || entrant->seconds == 0 ? INFINITY : entrant->seconds;
}

// The least of many noisy times is too low, so the leaders are timed afresh, in turns.
void Contest::race(const std::vector<Trial *> &finalists) {
  const double best = finalists[0]->seconds;
  std::vector<ShapeTimer::Sample> samplers;
  samplers.reserve(finalists.size());
  for (const Trial *entrant : finalists)
    samplers.push_back(timer_.sampler(entrant->shape, std::max(best, entrant->seconds / 2)));
  std::vector<std::vector<double>> times(finalists.size());
  for (int round = best > long_launch ? 1 : 3; round > 0; --round)
    for (size_t i = 0; i < finalists.size(); ++i) times[i].push_back(samplers[i]());
  for (size_t i = 0; i < finalists.size(); ++i) {
    std::sort(times[i].begin(), times[i].end());
    finalists[i]->seconds = times[i][times[i].size() / 2];
    finalists[i]->status = GA_TRIAL_TIMED;
    report_(*finalists[i]);
  }
}

Trial Contest::run(const std::optional<SearchSpace> &space) {
  Trial &holder = entrants_[0];
  holder.seconds = timer_.once(holder.shape);
  if (holder.seconds < long_launch) holder.seconds = timer_.sampler(holder.shape, holder.seconds)();
  report_(holder);
  const bool was_on_host = stopwatch_.is_on_host();
  if (space) search_shapes(*space, [&](const Shape &shape) { return time(*space, shape); });

  const auto wins = [&](const Trial *entrant) {
    return entrant->seconds < clear_win * holder.seconds;
  };
  std::vector<Trial *> finalists = ranked();
  finalists.resize(wins(finalists[0]) ? std::min<size_t>(finalists.size(), 3) : 0);
  if (std::ranges::count(finalists, &holder) == 0) finalists.push_back(&holder);
  if (finalists.size() > 1 || holder.seconds < long_launch) race(finalists);
  // The finalists must all be timed by one clock.
  if (stopwatch_.is_on_host() != was_on_host) race(finalists);
  Trial *quickest = std::ranges::min(finalists, {}, &Trial::seconds);
  return wins(quickest) ? *quickest : holder;
}

void check_survived(Context &context, const Error &error) {
  if (!succeeds([&] { context.sync(); })) throw error;
}

} // namespace ga
