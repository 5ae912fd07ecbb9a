// Ends a vendor's queued collectives when a rank has gone, since they would wait for ever.
#pragma once

#include "array/collectives/engine.hpp"
#include "array/collectives/neighbours.hpp"

#include <chrono>
#include <condition_variable>

namespace ga::collectives {

/// Its thread never takes the context's lock, which a launch holds while its queue is full.
class Watchdog {
public:
  Watchdog(Context &context, const ga_collectives_table &table, ga_comm comm,
           Neighbours neighbours);
  Watchdog(const Watchdog &) = delete;
  Watchdog &operator=(const Watchdog &) = delete;
  /// Comes after a wait for the work.
  ~Watchdog();

  /// Calls `queue`, which gives a pollable fence after the collective. Fails if a rank has gone.
  void run(const std::function<Fence()> &queue);

private:
  using Clock = std::chrono::steady_clock;

  static void leave_at_exit();
  void leave();
  void watch();
  /// These need the mutex.
  bool is_busy() const;
  std::optional<std::string> find_loss();
  void abort(std::unique_lock<std::mutex> &lock);

  Context &context_;
  const ga_collectives_table &table_;
  ga_comm comm_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Neighbours neighbours_;
  uint64_t begun_ = 0;
  bool is_queueing_ = false;
  Fence latest_;
  std::optional<Clock::time_point> death_seen_;
  std::optional<std::string> loss_;
  bool is_aborted_ = false;
  bool is_leaving_ = false;
  bool is_watching_ = true;
};

} // namespace ga::collectives
