#include "core/device/notifier.hpp"

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/thread_pool.hpp"

#include <algorithm>
#include <list>

namespace ga {
namespace {

struct Watch {
  std::function<bool()> is_ready;
  std::function<void(int)> then;

  bool fire() const noexcept {
    int status = GA_NO_ERROR;
    try {
      if (!is_ready()) return false;
    } catch (...) {
      status = report_exception();
    }
    succeeds([&] { then(status); });
    return true;
  }
};

class Notifier {
public:
  void add(Watch watch) {
    const std::lock_guard lock(mutex_);
    if (!started_) {
      before_exit([] { immortal<Notifier>().settle(); });
      start_thread([this] { run(); });
      started_ = true;
    }
    added_.push_back(std::move(watch));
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
        watch = watch->fire() ? watches.erase(watch) : std::next(watch);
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
  immortal<Notifier>().add({std::move(is_ready), std::move(then)});
}

} // namespace ga
