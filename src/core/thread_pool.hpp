// A bounded set of threads, each started when it is first needed.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace ga {

/// Starts a detached thread that takes none of the application's signals.
void start_thread(std::function<void()> body);

/// Must never be destroyed. Tasks must not throw, and none begins once the process is exiting.
class ThreadPool {
public:
  /// As many threads as the process has cores, but no more than `most`.
  explicit ThreadPool(size_t most);

  size_t limit() const { return limit_; }
  void post(std::function<void()> task);
  /// Waits for the tasks that have begun.
  void wait_for_running();

private:
  void work();

  size_t limit_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  std::deque<std::function<void()>> tasks_;
  size_t threads_ = 0;
  size_t running_ = 0;
};

} // namespace ga
