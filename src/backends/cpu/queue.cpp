#include "backends/cpu/queue.hpp"

#include <immintrin.h>
#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

namespace ga::cpu {

struct Fault {
  std::exception_ptr error;
  std::atomic<bool> is_reported{false};
};

namespace {

using Lock = std::unique_lock<std::mutex>;

/// About what it costs to sleep and be woken, so spinning for this long at most doubles that cost.
constexpr std::chrono::microseconds longest_spin{50};
/// More blocks than this are not resident on any GPU either.
constexpr size_t most_extra_threads = 4096;

bool is_pending(const std::shared_ptr<Fault> &fault) { return fault && !fault->is_reported; }

void report(const std::shared_ptr<Fault> &fault) {
  if (fault && !fault->is_reported.exchange(true)) std::rethrow_exception(fault->error);
}

/// Signals that are meant for the process go to the program's own threads.
template <class Body>
void start_thread(const Body &body) {
  struct Blocked {
    Blocked() {
      sigset_t all;
      sigfillset(&all);
      for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP}) sigdelset(&all, fault);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~Blocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
    sigset_t before{};
  } const blocked;
  std::thread([body] {
    pthread_setname_np(pthread_self(), "gpuarray-cpu");
    body();
  }).detach();
}

} // namespace

/// One lock guards every queue. It is never destroyed, since its threads run until the process
/// ends.
class Pool {
public:
  static Pool &get() {
    static Pool *const pool = new Pool;
    return *pool;
  }

  /// The lock is held for moments, and to sleep on it would cost more than a small launch.
  Lock lock() {
    for (int tries = 0; tries < 256; ++tries, _mm_pause())
      if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
    return Lock(mutex_);
  }

  /// Nothing is queued if it fails. Without `announces`, the caller runs the job itself.
  void add(Queue &queue, Queue::Command command, bool announces) {
    const bool was_idle = queue.commands_.empty();
    if (command.job && announces) start_workers();
    std::list<std::shared_ptr<Queue>> place;
    if (was_idle) place.push_back(queue.shared_from_this());
    queue.commands_.push_back(std::move(command));
    ++queue.added_;
    if (!was_idle) return;
    busy_.splice(busy_.end(), place);
    if (announces) advance();
  }

  /// The waiting thread runs only work that it waits for, lest a long job of another's hold it up.
  void wait(Lock &held, Queue &queue, uint64_t place) {
    while (queue.done_ < place) {
      if (has_room(queue)) {
        ++queue.commands_.front().threads;
        join(held, queue, UINT64_MAX);
      } else if (!spin(held, progress_)) {
        ++sleeping_waiters_;
        progress_made_.wait(held);
        --sleeping_waiters_;
      }
    }
  }

  void keep(const std::shared_ptr<void> &owner) {
    for (const auto &queue : busy_) add(*queue, {.keeps = owner}, true);
  }

  void start_another_part(const Job &job) {
    const auto is_its = [&](const auto &queue) {
      return queue->commands_.front().job.get() == &job;
    };
    if (job.turns_left() == 0 || extra_threads_ == most_extra_threads) return;
    const std::shared_ptr<Queue> queue = *std::ranges::find_if(busy_, is_its);
    start_thread([this, queue] {
      Lock held = lock();
      join(held, *queue, 1);
      --extra_threads_;
    });
    ++queue->commands_.front().threads;
    ++extra_threads_;
  }

private:
  /// With one core there are still two, so that a long kernel does not stop the other streams.
  void start_workers() {
    for (; workers_ < std::max<size_t>(core_count(), 2); ++workers_)
      start_thread([this] { serve(); });
  }

  [[noreturn]] void serve() {
    Lock held = lock();
    for (;;) {
      const auto found = std::ranges::find_if(busy_, [](auto &queue) { return has_room(*queue); });
      if (found != busy_.end()) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it may leave the list.
        const std::shared_ptr<Queue> queue = *found;
        ++queue->commands_.front().threads;
        join(held, *queue, UINT64_MAX);
        continue;
      }
      // One core is left to the thread that queues the work.
      if (spinning_workers_ + 1 < core_count()) {
        ++spinning_workers_;
        const bool has_news = spin(held, offers_);
        --spinning_workers_;
        if (has_news) continue;
      }
      work_offered_.wait(held);
    }
  }

  /// How many more threads the queue's first job can use.
  static size_t room_in(const Queue &queue) {
    const Queue::Command &first = queue.commands_.front();
    if (!first.job || first.threads >= core_count()) return 0;
    if (first.job->is_brief) return first.threads == 0;
    return std::min(core_count() - first.threads, first.job->turns_left());
  }

  static bool has_room(const Queue &queue) { return room_in(queue) != 0; }

  /// The caller has counted the thread among the job's.
  void join(Lock &held, Queue &queue, uint64_t most_turns) {
    Queue::Command &command = queue.commands_.front();
    std::exception_ptr error;
    held.unlock();
    try {
      command.job->work(most_turns);
    } catch (...) {
      command.job->abandon();
      error = std::current_exception();
    }
    held = lock();
    if (error && !is_pending(queue.fault_)) queue.fault_ = fault_of(error);
    if (--command.threads != 0 || command.job->turns_left() != 0) return;
    command.job.reset();
    advance();
  }

  static std::shared_ptr<Fault> fault_of(const std::exception_ptr &error) noexcept {
    static Fault last_resort;
    Fault *fault = &last_resort;
    std::shared_ptr<Fault> owner;
    try {
      fault = (owner = std::make_shared<Fault>()).get();
    } catch (const std::bad_alloc &) {
      last_resort.is_reported = false;
    }
    fault->error = error;
    return {owner, fault};
  }

  /// Takes off the first command if nothing is left to do or wait for in it.
  static bool retire(Queue &queue) {
    const Queue::Command &first = queue.commands_.front();
    if (first.job || (first.follows && !first.follows->is_reached)) return false;
    if (first.follows && !is_pending(queue.fault_)) queue.fault_ = first.follows->fault;
    if (first.reaches) {
      first.reaches->time = std::chrono::steady_clock::now();
      first.reaches->fault = queue.fault_;
      first.reaches->is_reached = true;
    }
    queue.commands_.pop_front();
    ++queue.done_;
    return true;
  }

  /// Moves every queue on as far as it goes, and calls the threads that this gives something to do.
  void advance() {
    bool has_moved = false;
    for (auto queue = busy_.begin(); queue != busy_.end();) {
      if (!retire(**queue)) {
        ++queue;
        continue;
      }
      if ((*queue)->commands_.empty()) busy_.erase(queue);
      has_moved = true;
      queue = busy_.begin();
    }
    size_t wanted = 0;
    for (const auto &queue : busy_) wanted += room_in(*queue);
    if (wanted != 0) ++offers_;
    if (wanted >= spinning_workers_ + workers_)
      work_offered_.notify_all();
    else
      for (size_t called = spinning_workers_; called < wanted; ++called) work_offered_.notify_one();
    if (!has_moved) return;
    ++progress_;
    if (sleeping_waiters_ != 0) progress_made_.notify_all();
  }

  /// Whether the counter changed in a short while without the lock.
  bool spin(Lock &held, const std::atomic<uint64_t> &counter) {
    const uint64_t seen = counter;
    held.unlock();
    const auto start = std::chrono::steady_clock::now();
    while (counter == seen) {
      const auto spent = std::chrono::steady_clock::now() - start;
      if (spent > longest_spin) break;
      // The thread that it waits for may be behind it on this core.
      spent > longest_spin / 25 ? std::this_thread::yield() : _mm_pause();
    }
    held = lock();
    return counter != seen;
  }

  std::mutex mutex_;
  std::condition_variable work_offered_;
  std::condition_variable progress_made_;
  std::list<std::shared_ptr<Queue>> busy_;
  size_t workers_ = 0;
  size_t spinning_workers_ = 0;
  size_t sleeping_waiters_ = 0;
  size_t extra_threads_ = 0;
  alignas(64) std::atomic<uint64_t> offers_{0};
  alignas(64) std::atomic<uint64_t> progress_{0};
};

uint64_t Job::turns_left() const {
  return (parts_ - std::min<uint64_t>(next_, parts_) + grain_ - 1) / grain_;
}

std::pair<uint64_t, uint64_t> Job::take() {
  const uint64_t first = std::min(next_.fetch_add(grain_), parts_);
  return {first, std::min(first + grain_, parts_)};
}

void Queue::add(std::unique_ptr<Job> job, bool waits) {
  Pool &pool = Pool::get();
  Lock held = pool.lock();
  const bool runs_here = commands_.empty() && (job->is_brief || (waits && job->turns_left() == 1));
  pool.add(*this, {.job = std::move(job)}, !runs_here);
  if (runs_here || waits) pool.wait(held, *this, added_);
  if (waits) report(fault_);
}

std::shared_ptr<Marker> Queue::mark() {
  auto marker = std::make_shared<Marker>();
  marker->queue = shared_from_this();
  const Lock held = Pool::get().lock();
  marker->place = added_ + 1;
  Pool::get().add(*this, {.reaches = marker}, true);
  return marker;
}

void Queue::follow(std::shared_ptr<Marker> marker) {
  const Lock held = Pool::get().lock();
  Pool::get().add(*this, {.follows = std::move(marker)}, true);
}

void Queue::finish() {
  Lock held = Pool::get().lock();
  Pool::get().wait(held, *this, added_);
  report(fault_);
}

void Queue::wait(Marker &marker) {
  if (poll(marker)) return;
  Lock held = Pool::get().lock();
  Pool::get().wait(held, *marker.queue, marker.place);
  report(marker.fault);
}

bool Queue::poll(Marker &marker) {
  if (!marker.is_reached) return false;
  report(marker.fault);
  return true;
}

void Queue::keep_for_queued_work(const std::shared_ptr<void> &owner) {
  const Lock held = Pool::get().lock();
  Pool::get().keep(owner);
}

void Queue::start_another_part(Job &job) {
  const Lock held = Pool::get().lock();
  Pool::get().start_another_part(job);
}

} // namespace ga::cpu
