// The waits between streams, inferred from what each piece of work reads and writes.
#pragma once

#include "core/device/stream.hpp"
#include "core/device/trace.hpp"

#include <functional>
#include <span>

namespace ga {

/// The work that may still be using a piece of memory. The context's lock guards it.
struct History {
  Mark write;
  Mark read;                     ///< Since that write.
  std::vector<Mark> other_reads; ///< The same, for each further stream.
  bool is_contended = false;     ///< A second stream has touched it since the last write.

  template <class Visit>
  void for_each(Visit visit) const {
    visit(write);
    visit(read);
    for (const Mark mark : other_reads) visit(mark);
  }
};

struct Access {
  History *history;
  bool writes;
};

constexpr gpuorder default_order{};

/// Waits on the host for the order's events of other contexts. Comes before the context's lock.
void await_foreign_events(Context &context, const gpuorder &order);

/// Fails if an order asks for more than a step of a graph can give.
void check_recordable(const Context &context, const gpuorder &order);

/// A piece of work on its way into a stream. Making it and committing it need the context's lock.
class Submission {
public:
  /// Adds the waits. The stream is the order's, else `fallback`.
  Submission(Stream &fallback, const gpuorder &order, std::span<const Access> accesses);

  Stream &stream() const { return stream_; }
  /// Notes the work, which is now queued, in the history of its memory.
  Mark commit(const Label &label);

private:
  Stream &stream_;
  const gpuorder &order_;
  std::span<const Access> accesses_;
  Ref<Event> traced_start_;
};

/// Fences after all the work in a history. Needs the context's lock.
std::vector<Fence> fences_after(Context &context, const History &history, bool pollable);

/// Runs `action` when the work in a history has ended: now if it has, else on another thread.
void after_work(Context &context, const History &history,
                const std::function<void()> &action) noexcept;

} // namespace ga
