#include "core/device/notifier.hpp"

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/thread_pool.hpp"

#include <algorithm>

namespace ga {
namespace {

bool fires(const Watch &watch) noexcept {
  int status = GA_NO_ERROR;
  try {
    if (!watch.is_ready()) return false;
  } catch (...) {
    status = report_exception();
  }
  succeeds([&] { watch.then(status); });
  return true;
}

class Notifier {
public:
  void start() {
    const std::lock_guard lock(mutex_);
    if (started_) return;
    before_exit([] { immortal<Notifier>().settle(); });
    start_thread([this] { run(); });
    started_ = true;
  }

  void add(std::list<Watch> &watches) noexcept {
    const std::lock_guard lock(mutex_);
    added_.splice(added_.end(), watches);
    changed_.notify_all();
  }

private:
  using Pause = std::chrono::microseconds;
  static constexpr Pause shortest{20};
  static constexpr Pause longest{1000};

  void run() {
    std::list<Watch> watches;
    Pause pause = shortest;
    std::unique_lock lock(mutex_);
    for (;;) {
      if (watches.empty() || is_exiting)
        changed_.wait(lock, [this] { return !added_.empty() && !is_exiting; });
      else if (added_.empty())
        changed_.wait_for(lock, pause);
      pause = added_.empty() ? std::min(pause + pause / 4, longest) : shortest;
      watches.splice(watches.end(), added_);
      busy_ = true;
      lock.unlock();
      for (auto watch = watches.begin(); watch != watches.end() && !is_exiting;)
        watch = fires(*watch) ? watches.erase(watch) : std::next(watch);
      lock.lock();
      busy_ = false;
      changed_.notify_all();
    }
  }

  // Bounded, since a callback may be waiting for the thread that exits.
  void settle() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::seconds(1), [this] { return !busy_; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Watch> added_;
  bool started_ = false;
  bool busy_ = false;
};

} // namespace

void when(std::function<bool()> is_ready, std::function<void(int)> then) {
  begin_watches(prepare_watch({std::move(is_ready), std::move(then)}));
}

std::list<Watch> prepare_watch(Watch watch) {
  immortal<Notifier>().start();
  std::list<Watch> prepared;
  prepared.push_back(std::move(watch));
  return prepared;
}

void begin_watches(std::list<Watch> watches) noexcept {
  if (!watches.empty()) immortal<Notifier>().add(watches);
}

} // namespace ga
