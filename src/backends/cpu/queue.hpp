// Queues of work, and the pool of threads that runs them. A thread that waits for work joins in.
#pragma once

#include "backends/cpu/driver.hpp"

#include <atomic>
#include <chrono>
#include <list>
#include <memory>

namespace ga::cpu {

/// Work in parts, which several threads run at once. They take the parts in order.
class Job {
public:
  /// A thread takes `grain` parts at a time. A brief job is done sooner than a thread wakes up.
  Job(uint64_t parts, uint64_t grain, bool is_brief)
      : is_brief(is_brief), parts_(parts), grain_(grain) {}
  virtual ~Job() = default;

  /// Runs parts until none is left to take, or `most_turns` times.
  virtual void work(uint64_t most_turns) = 0;

  uint64_t turns_left() const;
  /// Leaves out the parts that have not been taken.
  void abandon() { next_ = parts_; }

  const bool is_brief;

protected:
  /// The first part and the one past the last, which are equal when none is left.
  std::pair<uint64_t, uint64_t> take();

private:
  const uint64_t parts_;
  const uint64_t grain_;
  std::atomic<uint64_t> next_{0};
};

/// Why a job failed. It is reported once, by the first wait for it or for work that follows it.
struct Fault;

class Queue;

/// A place in a queue.
struct Marker {
  std::shared_ptr<Queue> queue;
  uint64_t place = 0;
  std::atomic<bool> is_reached{false};
  std::chrono::steady_clock::time_point time;
  std::shared_ptr<Fault> fault;
};

class Queue : public std::enable_shared_from_this<Queue> {
public:
  /// With `waits`, it returns as `finish` does.
  void add(std::unique_ptr<Job> job, bool waits = false);
  std::shared_ptr<Marker> mark();
  void follow(std::shared_ptr<Marker> marker);
  /// These three throw the failure of a job that they cover.
  void finish();
  static void wait(Marker &marker);
  static bool poll(Marker &marker);

  /// Keeps `owner` until the work that is now in any queue is done.
  static void keep_for_queued_work(const std::shared_ptr<void> &owner);
  /// For a part that has long been waiting for others: runs the job's next on a thread of its own.
  static void start_another_part(Job &job);

private:
  friend class Pool;

  /// It has one of the first four.
  struct Command {
    std::unique_ptr<Job> job{};
    std::shared_ptr<Marker> reaches{};
    std::shared_ptr<Marker> follows{};
    std::shared_ptr<void> keeps{};
    size_t threads = 0;
  };

  std::list<Command> commands_;
  uint64_t added_ = 0;
  uint64_t done_ = 0;
  std::shared_ptr<Fault> fault_;
};

/// What a ga_stream points to.
inline Queue &queue_of(ga_stream stream) { return **static_cast<std::shared_ptr<Queue> *>(stream); }

} // namespace ga::cpu
