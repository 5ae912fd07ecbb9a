#include "order.hpp"

#include <algorithm>
#include <list>
#include <thread>

namespace fake {
namespace {

/// In the order of the calls, which is one that the streams allow.
using Effects = std::list<std::pair<Tick, std::function<void()>>>;
constexpr size_t most_pending_effects = 256;

CUresult kernel_fault = CUDA_SUCCESS;

Time now() { return std::chrono::steady_clock::now(); }

} // namespace

void Moment::join(const Moment &other) {
  for (const auto &[lane, number] : other.ticks) ticks[lane] = std::max(ticks[lane], number);
  std::erase_if(ticks, [](const auto &tick) { return tick.second <= tick.first->seen; });
  time = std::max(time, other.time);
}

bool Moment::follows(const Tick &tick) const {
  const auto found = ticks.find(tick.lane);
  return tick.is_seen() || (found != ticks.end() && found->second >= tick.number);
}

void History::add(const std::string &work, const Tick &tick, const Moment &moment, Access access) {
  std::erase_if(entries_, [&](const Entry &earlier) {
    const auto [begin, end, writes] = earlier.access;
    const bool is_ordered = moment.follows(earlier.tick);
    if (!is_ordered && (writes || access.writes) && begin < access.end && access.begin < end)
      misuse("%s %s bytes %zu to %zu of an allocation, and is not ordered after %s, which %s them",
             work.c_str(), access.writes ? "writes" : "reads", std::max(begin, access.begin),
             std::min(end, access.end), earlier.work.c_str(), writes ? "writes" : "reads");
    const bool is_covered = access.begin <= begin && end <= access.end && access.writes >= writes;
    return earlier.tick.is_seen() || (is_ordered && is_covered);
  });
  entries_.push_back({work, tick, access});
}

void History::check_idle() const {
  for (const Entry &entry : entries_)
    if (!entry.tick.is_seen()) misuse("queued work may still use it: %s", entry.work.c_str());
}

void queue(const std::shared_ptr<Lane> &lane, Moment &end, Work work) {
  const Tick tick{lane, ++lane->queued};
  end.ticks[lane] = tick.number;
  end.time = std::max(end.time, now()) + std::chrono::nanoseconds(int64_t(work.seconds * 1e9));
  for (const auto &[history, access] : work.accesses) history->add(work.name, tick, end, access);
  auto &effects = lasting<Effects>();
  if (work.effect) effects.emplace_back(tick, std::move(work.effect));
  if (effects.size() > most_pending_effects) run_ahead();
}

void run_ahead() {
  for (const auto &[tick, effect] : lasting<Effects>()) effect();
  lasting<Effects>().clear();
}

CUresult poll(const Moment &moment) {
  if (now() < moment.time) return CUDA_ERROR_NOT_READY;
  for (const auto &[lane, number] : moment.ticks) lane->seen = std::max(lane->seen, number);
  lasting<Effects>().remove_if([](const auto &effect) {
    if (effect.first.is_seen()) effect.second();
    return effect.first.is_seen();
  });
  return kernel_fault;
}

// The moment is a copy, since other threads go on while this one sleeps.
CUresult wait(Call &call, Moment moment) { // NOLINT(performance-unnecessary-value-param)
  call.held.unlock();
  std::this_thread::sleep_until(moment.time);
  call.held.lock();
  return poll(moment);
}

void note_launch() {
  static const int fault = setting("FAKE_CUDA_KERNEL_FAULT", CUDA_SUCCESS);
  kernel_fault = static_cast<CUresult>(fault);
}

} // namespace fake
