#include "core/memory/ordering.hpp"

#include "core/device/notifier.hpp"
#include "core/memory/buffer.hpp"

#include <algorithm>

namespace ga {
namespace {

// The tests build a library without the waits, to show that they notice.
#ifdef GPUARRAY_TEST_NO_WAITS
constexpr bool infers_waits = false;
#else
constexpr bool infers_waits = true;
#endif

void wait_for_conflicts(Timeline &timeline, Lane &lane, History &history, bool writes) {
  const auto follow = [&](Mark mark) {
    if (!infers_waits || mark.lane == &lane || mark.is_done()) return;
    history.is_contended = true;
    timeline.follow(lane, mark);
  };
  if (writes)
    history.for_each(follow);
  else
    follow(history.write);
}

bool can_replace(Mark earlier, const Lane &lane) {
  return earlier.lane == &lane || earlier.is_done();
}

/// Where a read on this lane is noted. Making room may fail, so it is first asked for before the
/// work is queued.
Mark &read_slot(History &history, const Lane &lane) {
  if (can_replace(history.read, lane)) return history.read;
  for (Mark &mark : history.other_reads)
    if (can_replace(mark, lane)) return mark;
  return history.other_reads.emplace_back();
}

std::span<gpuevent *const> events_of(const gpuorder &order) {
  return {order.wait_events, order.wait_event_count};
}

} // namespace

void await_foreign_events(Context &context, const gpuorder &order) {
  for (gpuevent *handle : events_of(order))
    if (const auto &event = static_cast<Event &>(*handle); &event.context() != &context)
      event.wait();
}

void check_recordable(const Context &context, const gpuorder &order) {
  if (order.stream) static_cast<Stream &>(*order.stream).check_context(context);
  if (order.done) context.refuse_recording("an event");
  if (order.wait_event_count || order.wait_buffer_count) context.refuse_recording("a wait");
}

Submission::Submission(Stream &fallback, const gpuorder &order, std::span<const Access> accesses)
    : stream_(order.stream ? static_cast<Stream &>(*order.stream) : fallback), order_(order),
      accesses_(accesses) {
  Context &context = fallback.context();
  stream_.check_context(context);
  Lane &lane = stream_.lane();
  for (gpuevent *handle : events_of(order))
    if (const auto &event = static_cast<Event &>(*handle); &event.context() == &context)
      event.hold_back(lane);
  for (gpudata *handle : std::span(order.wait_buffers, order.wait_buffer_count)) {
    auto &buffer = static_cast<Buffer &>(*handle);
    if (&buffer.context() != &context)
      fail(GA_VALUE_ERROR, "a buffer to wait for belongs to another context");
    wait_for_conflicts(context.timeline(), lane, *buffer.access(true).history, true);
  }
  for (const Access &access : accesses) {
    wait_for_conflicts(context.timeline(), lane, *access.history, access.writes);
    if (!access.writes) read_slot(*access.history, lane);
  }
  if (is_tracing()) traced_start_ = begin_device_span(context, lane);
}

Mark Submission::commit(const Label &label) {
  Context &context = stream_.context();
  Lane &lane = stream_.lane();
  const Mark mark = context.timeline().advance(lane);
  bool was_contended = false;
  for (const auto [history, writes] : accesses_) {
    if (writes) {
      history->write = mark;
      history->read = {};
      history->other_reads.clear();
      was_contended |= std::exchange(history->is_contended, false);
    } else {
      read_slot(*history, lane) = mark;
    }
  }
  if (traced_start_ && label.name) end_device_span(label, lane, std::move(traced_start_));
  if (order_.done)
    *order_.done = make_ref<Event>(context, lane).detach();
  else if (was_contended)
    // Another stream is likely to want this result. An event that was recorded only then would
    // make it wait for all that this stream has queued since.
    context.timeline().record(lane, false);
  return mark;
}

std::vector<Fence> fences_after(Context &context, const History &history, bool pollable) {
  std::vector<Fence> fences;
  history.for_each([&](Mark mark) {
    if (!mark.is_done()) fences.push_back(context.timeline().fence(mark, pollable));
  });
  return fences;
}

void after_work(Context &context, const History &history,
                const std::function<void()> &action) noexcept {
  // The fences must go before the context does.
  struct Pending {
    Ref<Context> context;
    std::vector<Fence> fences;
  };
  bool is_deferred = false;
  const bool is_settled = succeeds([&] {
    auto held = context.lock();
    const Pending pending{Ref(&context), fences_after(context, history, true)};
    held.unlock();
    if (are_reached(context, pending.fences, 0)) return;
    when([pending] { return are_reached(*pending.context, pending.fences, 0); },
         [action, keep = Ref(&context)](int) { action(); });
    is_deferred = true;
  });
  if (!is_settled) succeeds([&] { context.sync(); });
  if (!is_deferred) action();
}

} // namespace ga
