#include "core/memory/ordering.hpp"

#include "core/device/notifier.hpp"
#include "core/memory/buffer.hpp"
#include "core/memory/sharing.hpp"

#include <algorithm>

namespace ga {
namespace {

struct AllMemory : ContextPart {
  History history;

  explicit AllMemory(Context &) { history.is_everything = true; }
};

void wait_for_conflicts(Timeline &timeline, Lane &lane, History &history, bool writes) {
  const auto follow = [&](Mark mark) {
    if (mark.lane == &lane || mark.is_done()) return;
    history.is_contended = true;
    history.only_lane = nullptr;
    timeline.follow(lane, mark);
  };
  if (history.is_everything)
    history.is_contended |= timeline.follow_all(lane);
  else if (writes)
    history.for_each(follow);
  else
    follow(history.write);
}

/// Only threads that race for one buffer get to wait here, and the copy needs no lock to go on.
void follow_open_copies(Timeline &timeline, Lane &lane, History &history, bool writes) {
  std::erase_if(history.open_copies, [](const auto &copy) { return copy->is_closed.load(); });
  for (const auto &copy : history.open_copies)
    if (&copy->lane != &lane && (writes || copy->writes)) {
      copy->is_queued.wait(false);
      timeline.follow(lane, timeline.advance(copy->lane));
    }
}

bool can_replace(Mark earlier, const Lane &lane) {
  return earlier.lane == &lane || earlier.is_done();
}

/// Where a read on this lane is noted. Making room may fail, so it is first asked for before the
/// work is queued.
Mark &read_slot(History &history, const Lane &lane) {
  return can_replace(history.read, lane) ? history.read : history.other_reads[&lane];
}

} // namespace

History &all_memory(Context &context) { return context.part<AllMemory>().history; }

void await_foreign_events(Context &context, std::span<gpuevent *const> events) {
  for (gpuevent *handle : events)
    if (const auto &event = static_cast<Event &>(*handle); &event.context() != &context)
      event.wait();
}

void check_recordable(const Context &context, const gpuorder &order) {
  if (order.stream) static_cast<Stream &>(*order.stream).check_context(context);
  if (order.done) context.refuse_recording("an event");
  if (order.wait_event_count || order.wait_buffer_count) context.refuse_recording("a wait");
}

void Submission::follow_order() {
  Context &context = stream_.context();
  context.timeline().follow_barrier(stream_.lane());
  for (gpuevent *handle : std::span(order_.wait_events, order_.wait_event_count))
    if (const auto &event = static_cast<Event &>(*handle); &event.context() == &context)
      event.hold_back(stream_.lane());
  for (gpudata *handle : std::span(order_.wait_buffers, order_.wait_buffer_count)) {
    auto &buffer = static_cast<Buffer &>(*handle);
    if (&buffer.context() != &context)
      fail(GA_VALUE_ERROR, "a buffer to wait for belongs to another context");
    wait_for_conflicts(context.timeline(), stream_.lane(), *buffer.access(true).history, true);
  }
}

void Submission::follow_history(const Access &access) {
  follow_open_copies(stream_.context().timeline(), stream_.lane(), *access.history, access.writes);
  if ((access.history->sharers || access.history->was_lent) && !std::exchange(is_shared_, true))
    Sharer::follow_all(stream_, accesses_);
  wait_for_conflicts(stream_.context().timeline(), stream_.lane(), *access.history, access.writes);
  if (!access.writes) read_slot(*access.history, stream_.lane());
}

bool Submission::note(const Access &access, Mark mark) {
  History &history = *access.history;
  if (history.is_everything) {
    stream_.context().timeline().set_barrier(mark);
    return std::exchange(history.is_contended, false);
  }
  history.only_lane = history.open_copies.empty() ? mark.lane : nullptr;
  if (access.writes) {
    history.write = mark;
    history.read = {};
    history.other_reads.clear();
    return std::exchange(history.is_contended, false);
  }
  read_slot(history, *mark.lane) = mark;
  auto &others = history.other_reads;
  while (!others.empty() && others.begin()->second.is_done()) others.erase(others.begin());
  if (history.is_contended || !others.empty() || !can_replace(history.write, *mark.lane))
    history.only_lane = nullptr;
  return false;
}

void Submission::record_events(const Label &label, Mark mark, bool was_contended) {
  Lane &lane = stream_.lane();
  if (is_shared_) Sharer::hold_all(stream_, accesses_, mark);
  // The work is queued, so only the lack of an event that the caller asked for is an error.
  if (traced_start_ && label.name)
    succeeds([&] { end_device_span(label, lane, std::move(traced_start_)); });
  if (order_.done)
    *order_.done = make_ref<Event>(stream_.context(), lane).detach();
  else if (was_contended)
    // Another stream is likely to want this result. An event that was recorded only then would
    // make it wait for all that this stream has queued since.
    succeeds([&] { stream_.context().timeline().record(lane, false); });
}

std::vector<Fence> fences_after(Context &context, const History &history, bool pollable) {
  Timeline &timeline = context.timeline();
  if (history.is_everything) return timeline.fences(pollable);
  std::vector<Fence> fences;
  const auto add = [&](Mark mark) {
    if (!mark.is_done()) fences.push_back(timeline.fence(mark, pollable));
  };
  bool is_after_barrier = false;
  history.for_each([&](Mark mark) {
    add(mark);
    is_after_barrier |=
        mark.lane == timeline.barrier().lane && mark.step >= timeline.barrier().step;
  });
  if (!is_after_barrier) add(timeline.barrier());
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
         [action, keep = Ref(&context)](int status) {
           if (status != GA_NO_ERROR) keep->settle();
           action();
         });
    is_deferred = true;
  });
  if (!is_settled) context.settle();
  if (!is_deferred) action();
}

} // namespace ga
