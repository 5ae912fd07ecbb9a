#include "core/launch/tuning/contest.hpp"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

/// A launch that takes longer is timed well enough by one run.
constexpr double long_launch = 5e-3;

} // namespace

Contest::Contest(Kernel &kernel, const Launch &launch, const Arguments &arguments, Outputs &outputs,
                 Report report)
    : context_(kernel.context()), outputs_(outputs),
      timer_(
          context_, outputs,
          [&kernel, &arguments, launch](const Shape &shape) {
            gpuorder order = default_order;
            order.stream = &kernel.context().stream();
            kernel.launch_checked({shape, launch.shared, launch.is_cooperative}, arguments, order);
          }),
      report_(std::move(report)), entrants_(1) {
  entrants_[0].shape = launch.shape;
  outputs.watch_variables(*kernel.entry().module);
}

void Contest::take_reference() {
  outputs_.take_reference([&] { timer_.once(entrants_[0].shape); });
  entrants_[0].is_verified = true;
}

bool Contest::matches_reference() {
  if (!verify(entrants_[0])) return false;
  outputs_.note_changes();
  return true;
}

bool Contest::verify(Entrant &entrant) {
  if (entrant.is_verified) return true;
  timer_.once(entrant.shape);
  const auto why = outputs_.difference();
  entrant.is_verified = !why;
  if (!why) return true;
  entrant.status = GA_TRIAL_WRONG;
  entrant.message = *why;
  report_(entrant);
  return false;
}

/// Those that may still win, quickest first.
std::vector<Contest::Entrant *> Contest::ranked() {
  std::vector<Entrant *> list;
  for (Entrant &entrant : entrants_)
    if (entrant.seconds > 0 && entrant.status <= GA_TRIAL_DROPPED) list.push_back(&entrant);
  std::ranges::stable_sort(list, {}, &Entrant::seconds);
  return list;
}

void Contest::measure(Entrant &entrant) {
  const double best = ranked()[0]->seconds;
  constexpr double launch_gap = 15e-6;
  const double too_slow = 1.3 * best + launch_gap;
  double rough = timer_.once(entrant.shape);
  // A CPU's driver compiles for each new shape, and a short run may have met a pause of the host.
  if (context_.info().kind == GA_KIND_CPU || (rough > too_slow && rough < long_launch))
    rough = std::min(rough, timer_.once(entrant.shape));
  if (rough > too_slow) entrant.status = GA_TRIAL_DROPPED;
  entrant.seconds = rough > std::min(too_slow, long_launch)
                        ? rough
                        : std::min(rough, timer_.sampler(entrant.shape, std::min(best, rough))());
}

double Contest::time(const Shape &shape) {
  auto entrant = std::ranges::find(entrants_, shape, &Entrant::shape);
  if (entrant == entrants_.end()) {
    entrant = entrants_.emplace(entrant);
    entrant->shape = shape;
    try {
      measure(*entrant);
    } catch (const Error &error) {
      check_survived(context_, error);
      entrant->status = GA_TRIAL_FAILED;
      entrant->message = error.what();
    }
    report_(*entrant);
  }
  return entrant->status == GA_TRIAL_FAILED ? INFINITY : entrant->seconds;
}

// The least of many noisy times is too low, so the leaders are timed afresh, in turns.
void Contest::race(const std::vector<Entrant *> &finalists) {
  const double best = finalists[0]->seconds;
  std::vector<ShapeTimer::Sample> samplers;
  samplers.reserve(finalists.size());
  for (const Entrant *entrant : finalists)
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
  Entrant &holder = entrants_[0];
  holder.seconds = std::max(timer_.calibrate(holder.shape), 1e-9);
  report_(holder);
  if (space) search_shapes(*space, [&](const Shape &shape) { return time(shape); });

  // Comparing outputs costs more than timing, so it is left to the shapes that would win.
  const auto wins = [&](Entrant *entrant) {
    return entrant->seconds < clear_win * holder.seconds && verify(*entrant);
  };
  std::vector<Entrant *> finalists = ranked();
  finalists.erase(finalists.begin(), std::ranges::find_if(finalists, wins));
  finalists.resize(std::min<size_t>(finalists.size(), 3));
  if (std::ranges::count(finalists, &holder) == 0) finalists.push_back(&holder);
  if (finalists.size() > 1 || holder.seconds < long_launch) race(finalists);
  std::ranges::stable_sort(finalists, {}, &Entrant::seconds);
  const auto winner = std::ranges::find_if(finalists, wins);
  return winner == finalists.end() ? holder : **winner;
}

void check_survived(Context &context, const Error &error) {
  if (!succeeds([&] { context.sync(); })) throw error;
}

} // namespace ga
