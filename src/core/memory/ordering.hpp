// The waits between streams, inferred from what each piece of work reads and writes.
#pragma once

#include "core/device/stream.hpp"
#include "core/device/trace.hpp"

#include <functional>
#include <map>
#include <span>

namespace ga {

class Sharer;

/// A copy that a thread is handing to the driver without the context's lock. It has no mark yet.
struct OpenCopy {
  OpenCopy(Lane &lane, bool writes) : lane(lane), writes(writes) {}

  Lane &lane;
  bool writes;
  std::atomic<bool> is_queued{false};
  std::atomic<bool> is_closed{false}; ///< It has ended, or has its mark.
};

/// The work that may still be using a piece of memory. The context's lock guards it.
struct History {
  Mark write;
  Mark read;                                ///< Since that write.
  std::map<const Lane *, Mark> other_reads; ///< The same, for each further stream.
  bool is_contended = false;  ///< A second stream has touched it since the last write.
  bool is_everything = false; ///< See all_memory().
  bool was_lent = false;     ///< Another library has given it back, and may have work on it queued.
  Sharer *sharers = nullptr; ///< Those who use it now.

  /// If all of that work is on one lane, more work there needs no waits. Null is always safe.
  const Lane *only_lane = nullptr;
  std::vector<std::shared_ptr<OpenCopy>> open_copies;

  template <class Visit>
  void for_each(Visit visit) const {
    visit(write);
    visit(read);
    for (const auto &[lane, mark] : other_reads) visit(mark);
  }
};

struct Access {
  History *history;
  bool writes;
};

/// Stands for memory that the library cannot name. Work that has an access to it is a barrier: it
/// follows all earlier work of the context, and all later work follows it.
History &all_memory(Context &context);

constexpr gpuorder default_order{};

void await_foreign_events(Context &context, std::span<gpuevent *const> events);

/// Waits on the host for the order's events of other contexts. Comes before the context's lock.
inline void await_foreign_events(Context &context, const gpuorder &order) {
  if (order.wait_event_count != 0)
    await_foreign_events(context, {order.wait_events, order.wait_event_count});
}

/// Fails if an order asks for more than a step of a graph can give.
void check_recordable(const Context &context, const gpuorder &order);

/// A piece of work on its way into a stream. Making it and committing it need the context's lock.
/// What one stream alone needs is inline, since every launch pays for it.
class Submission {
public:
  /// Adds the waits. The stream is the order's, else `fallback`.
  Submission(Stream &fallback, const gpuorder &order, std::span<const Access> accesses)
      : stream_(order.stream ? static_cast<Stream &>(*order.stream) : fallback), order_(order),
        accesses_(accesses) {
    stream_.check_context(fallback.context());
    if ((order.wait_event_count | order.wait_buffer_count | stream_.lane().is_behind) != 0)
      follow_order();
    follow_histories();
    if (is_tracing()) traced_start_ = begin_device_span(stream_.context(), stream_.lane());
  }

  Stream &stream() const { return stream_; }

  /// Called again before commit() if the lock was let go, since a write replaces all of a history.
  void follow_histories() {
    for (const Access &access : accesses_)
      if (access.history->only_lane != &stream_.lane()) follow_history(access);
  }

  /// Notes the work, which is now queued, in the history of its memory.
  Mark commit(const Label &label) {
    const Mark mark = stream_.context().timeline().advance(stream_.lane());
    bool was_contended = is_shared_;
    for (const Access &access : accesses_)
      if (access.history->only_lane == mark.lane)
        (access.writes ? access.history->write : access.history->read) = mark;
      else
        was_contended |= note(access, mark);
    if (traced_start_ || order_.done || was_contended) record_events(label, mark, was_contended);
    return mark;
  }

private:
  void follow_order();
  void follow_history(const Access &access);
  /// Whether it is a write to memory that a second stream has touched.
  bool note(const Access &access, Mark mark);
  void record_events(const Label &label, Mark mark, bool was_contended);

  Stream &stream_;
  const gpuorder &order_;
  std::span<const Access> accesses_;
  Ref<Event> traced_start_;
  bool is_shared_ = false;
};

/// Fences after all the work that may use a history's memory. Needs the context's lock.
std::vector<Fence> fences_after(Context &context, const History &history, bool pollable);

/// Runs `action` when the work in a history has ended: now if it has, else on another thread.
void after_work(Context &context, const History &history,
                const std::function<void()> &action) noexcept;

} // namespace ga
