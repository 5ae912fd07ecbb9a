#include "core/memory/sharing.hpp"

#include <gpuarray/memory.h>

#include <algorithm>

namespace ga {
namespace {

void follow_context(Stream &stream) {
  Context &context = stream.context();
  if (const auto follow = context.device().interop().follow_context)
    context.device().plugin().check(follow(context.native(), stream.native()));
}

/// The wait counts as a write, so that work on other streams follows it too.
void follow_borrowers(Stream &stream, History &history) {
  follow_context(stream);
  history.write = stream.context().timeline().advance(stream.lane());
  history.only_lane = nullptr;
  history.was_lent = false;
}

struct OwedWait {
  Ref<Context> context;
  Fence fence;
};

thread_local std::vector<OwedWait> owed_waits;

void owe_wait(Context &context, const Fence &fence) {
  const auto same = std::ranges::find(owed_waits, fence.mark.lane,
                                      [](const OwedWait &wait) { return wait.fence.mark.lane; });
  if (same != owed_waits.end()) return void(same->fence = fence);
  owed_waits.push_back({Ref(&context), fence});
  if (owed_waits.size() == 1) ++threads_owing_waits;
}

} // namespace

Sharer::Sharer(Context &context, History &history, Stream *stream, int flags, bool returns_to_owner,
               std::shared_ptr<Sharer> outer)
    : context_(context), history_(history), stream_(stream), flags_(flags),
      returns_to_owner_(returns_to_owner), outer_(std::move(outer)) {
  if (const int unknown = flags & ~(GA_SHARE_LENT | GA_SHARE_ANY_STREAM | GA_SHARE_HOST))
    fail(GA_VALUE_ERROR, "unknown sharing flags {:#x}", unknown);
  if (stream) stream->check_context(context);
  const auto held = context.lock();
  next_ = std::exchange(history.sharers, this);
  history.only_lane = nullptr;
  if (blocks_reset()) context.device().add_borrower();
}

Sharer::~Sharer() {
  // After a reset there is no lock, and no one reads the list again.
  succeeds([this] {
    const auto held = context_.lock();
    Sharer **link = &history_.sharers;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    if (!(flags_ & GA_SHARE_LENT)) return;
    history_.was_lent = true;
    history_.only_lane = nullptr;
    // Our own memory can wait for its next use, which may come when no stream is being captured.
    if (returns_to_owner_ && can_follow_borrowers(context_))
      follow_borrowers(context_.stream(), history_);
  });
  if (blocks_reset()) context_.device().drop_borrower();
}

bool Sharer::blocks_reset() const { return (flags_ & (GA_SHARE_LENT | GA_SHARE_HOST)) != 0; }

void Sharer::follow_all(Stream &stream, std::span<const Access> accesses) {
  Context &context = stream.context();
  Timeline &timeline = context.timeline();
  // Each stream is followed once: when that is done, its last step is later than this.
  const uint64_t start = timeline.now();
  bool needs_context = false;
  for (const Access &access : accesses) {
    History &history = *access.history;
    if (history.was_lent && can_follow_borrowers(context)) follow_borrowers(stream, history);
    for (const Sharer *sharer = history.sharers; sharer; sharer = sharer->next_) {
      needs_context |= (sharer->flags_ & GA_SHARE_ANY_STREAM) != 0;
      Stream *theirs = sharer->stream_.get();
      if (!theirs || theirs == &stream || theirs->lane().last > start) continue;
      // Before the step, which could never be waited for.
      if (theirs->is_captured()) fail_as_captured();
      timeline.follow(stream.lane(), timeline.advance(theirs->lane()));
    }
  }
  if (needs_context) follow_context(stream);
}

void Sharer::hold_all(Stream &stream, std::span<const Access> accesses, Mark mark) noexcept {
  Context &context = stream.context();
  Timeline &timeline = context.timeline();
  const auto hold = [&] {
    int flags = 0;
    for (const Access &access : accesses)
      for (const Sharer *sharer = access.history->sharers; sharer; sharer = sharer->next_) {
        flags |= sharer->flags_;
        if (sharer->stream_) timeline.follow(sharer->stream_->lane(), mark);
      }
    if (!(flags & (GA_SHARE_ANY_STREAM | GA_SHARE_HOST))) return;
    const Fence fence = timeline.fence(mark, true);
    const auto hold_context = context.device().interop().hold_context;
    if ((flags & GA_SHARE_HOST) || !hold_context) return owe_wait(context, fence);
    context.device().plugin().check(hold_context(context.native(), fence.event->get()));
  };
  // The work is queued, so if the others cannot be made to wait, it must end here.
  if (!succeeds(hold)) outwait(context, {mark, nullptr, stream.lane().stream});

  // Work on the default stream needs none of this again if that is the only stream in use.
  for (const Access &access : accesses)
    for (const Sharer *sharer = access.history->sharers; sharer; sharer = sharer->next_)
      if (&stream != &context.stream() || (sharer->flags_ & ~GA_SHARE_LENT) ||
          (sharer->stream_ && sharer->stream_.get() != &stream))
        access.history->only_lane = nullptr;
}

bool can_follow_borrowers(const Context &context) {
  return context.device().interop().follow_context != nullptr;
}

void pay_owed_waits() {
  if (owed_waits.empty()) return;
  --threads_owing_waits;
  const std::vector<OwedWait> waits = std::exchange(owed_waits, {});
  for (const OwedWait &wait : waits) wait_for(*wait.context, wait.fence);
  for (const OwedWait &wait : waits) wait.context->raise_faults();
}

} // namespace ga
