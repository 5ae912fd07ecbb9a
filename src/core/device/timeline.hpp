// How far each stream of a context has come, and the events that let one wait for another.
#pragma once

#include "core/device/resource.hpp"

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace ga {

class Context;
struct Lane;

/// A piece of work: its stream's lane, and its number among all the work of the context.
struct Mark {
  Lane *lane = nullptr;
  uint64_t step = 0;

  /// As far as the host has seen. It asks no driver.
  bool is_done() const;
};

/// Something that the host can wait on without the context's lock.
struct Fence {
  Mark mark;
  std::shared_ptr<Resource> event;
  std::shared_ptr<Resource> stream; ///< Waited on if there is no event.
};

/// A stream's place in the timeline. It outlives the stream, and is reused once its work is done.
struct Lane {
  size_t number = 0;
  std::shared_ptr<Resource> stream;
  uint64_t last = 0;
  bool is_foreign = false; ///< Its stream is another library's.
  bool is_behind = false;  ///< It has yet to follow the timeline's barrier.
  std::atomic<uint64_t> done{0};
  std::vector<Fence> events;                           ///< The latest few, oldest first.
  std::unordered_map<const Lane *, uint64_t> followed; ///< Other lanes' steps that it waits for.
};

inline bool Mark::is_done() const {
  return !lane || step <= lane->done.load(std::memory_order_acquire);
}

/// Every function needs the context's lock.
class Timeline {
public:
  explicit Timeline(Context &context) : context_(context) {}

  Lane &open(std::shared_ptr<Resource> stream);
  void close(Lane &lane) noexcept;
  size_t lane_count() const { return lanes_.size(); }
  /// The work that every new stream waits for.
  Mark start() const { return start_; }
  void start_streams_after(Mark mark) { start_ = mark; }

  /// The step of the latest work.
  uint64_t now() const { return clock_; }
  /// Whether the work of a foreign lane goes into a graph of its owner's. Needs no lock.
  bool is_captured(ga_stream foreign) const;

  /// Numbers the work that was just queued.
  Mark advance(Lane &lane) { return {&lane, lane.last = ++clock_}; }
  /// Records an event after all the work now in the lane.
  Fence record(Lane &lane, bool timed);
  /// Makes later work in `lane` wait for `mark`, unless it does already.
  void follow(Lane &lane, Mark mark);

  /// The latest work that follows all before it, and that all after it follows.
  Mark barrier() const { return barrier_; }
  void follow_barrier(Lane &lane);
  /// Comes before a barrier is queued. Tells whether another lane has had work since the last one.
  bool follow_all(Lane &lane);
  void set_barrier(Mark mark) noexcept;

  /// A fence at or after `mark`. Only with `pollable` does it make an event where there is none.
  Fence fence(Mark mark, bool pollable);
  /// A fence after the work of a lane, if it may have any. Without `pollable` it cannot fail.
  std::optional<Fence> last_fence(size_t lane_number, bool pollable);
  /// The same for each lane.
  std::vector<Fence> fences(bool pollable);

private:
  Context &context_;
  uint64_t clock_ = 0;
  Mark start_;
  Mark barrier_;
  std::deque<Lane> lanes_;
  std::deque<Lane *> closed_;
};

[[noreturn]] void fail_as_captured();

/// Notes that the host has seen the work finish.
void note_done(Mark mark);

/// These two are called without the context's lock, and throw the error of work that failed.
void wait_for(Context &context, const Fence &fence);
bool is_reached(Context &context, const Fence &fence);

/// The same wait with no error, for clean-up. Needs the resources of the context to be alive.
void outwait(Context &context, const Fence &fence) noexcept;

/// Polls until all the fences are reached, for at most `timeout` seconds.
bool are_reached(Context &context, std::span<const Fence> fences, double timeout);

} // namespace ga
