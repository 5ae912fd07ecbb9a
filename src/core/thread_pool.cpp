#include "core/thread_pool.hpp"

#include "core/process.hpp"

#include <sched.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace ga {
namespace {

size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return std::thread::hardware_concurrency();
  return static_cast<size_t>(CPU_COUNT(&cores));
}

} // namespace

void start_thread(std::function<void()> body) {
  forbid_fork();
  std::thread([body = std::move(body)] {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&signals, fault);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    body();
  }).detach();
}

ThreadPool::ThreadPool(size_t most) : limit_(std::clamp<size_t>(usable_cores(), 1, most)) {}

void ThreadPool::post(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  if (threads_ < limit_ && running_ + tasks_.size() >= threads_) {
    start_thread([this] { work(); });
    ++threads_;
  }
  tasks_.push_back(std::move(task));
  lock.unlock();
  posted_.notify_one();
}

void ThreadPool::wait_for_running() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [this] { return running_ == 0; });
}

void ThreadPool::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    posted_.wait(lock, [this] { return !tasks_.empty() && !is_exiting; });
    auto task = std::move(tasks_.front());
    tasks_.pop_front();
    ++running_;
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    --running_;
    finished_.notify_all();
  }
}

} // namespace ga
