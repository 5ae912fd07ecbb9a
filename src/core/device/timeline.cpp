#include "core/device/timeline.hpp"

#include "core/device/context.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace ga {
namespace {

constexpr size_t events_per_lane = 8;

} // namespace

Lane &Timeline::open(std::shared_ptr<Resource> stream) {
  Lane *lane = closed_.empty() ? nullptr : closed_.front();
  if (lane) {
    closed_.pop_front();
    if (!Mark{lane, lane->last}.is_done() && !is_reached(context_, lane->events.back()))
      closed_.push_back(std::exchange(lane, nullptr));
  }
  if (!lane) {
    lane = &lanes_.emplace_back();
    lane->number = lanes_.size() - 1;
  }
  lane->events.clear();
  lane->followed.clear();
  lane->is_foreign = false;
  lane->is_behind = !barrier_.is_done();
  lane->stream = std::move(stream);
  return *lane;
}

void Timeline::close(Lane &lane) noexcept {
  // An event stands in for the stream from now on. If there can be none, its work must end here.
  const Mark last{&lane, lane.last};
  if (!last.is_done() && !succeeds([&] { fence(last, true); })) {
    outwait(context_, {last, nullptr, lane.stream});
    note_done(last);
  }
  succeeds([&] { closed_.push_back(&lane); });
  lane.stream.reset();
}

bool Timeline::is_captured(ga_stream foreign) const {
  context_.check_alive();
  int captured = 0;
  if (const auto ask = context_.device().interop().stream_is_captured)
    context_.device().plugin().check(ask(context_.native(), foreign, &captured));
  return captured != 0;
}

Fence Timeline::record(Lane &lane, bool timed) {
  if (lane.is_foreign && is_captured(lane.stream->get())) fail_as_captured();
  Fence fence{{&lane, lane.last}, context_.new_resource(context_.backend().event_free), nullptr};
  context_.call(&ga_backend::event_record, lane.stream->get(), timed, fence.event->out());
  if (lane.events.size() == events_per_lane) lane.events.erase(lane.events.begin());
  lane.events.push_back(fence);
  return fence;
}

void Timeline::follow(Lane &lane, Mark mark) {
  if (mark.lane == &lane || mark.is_done()) return;
  uint64_t &followed = lane.followed[mark.lane];
  if (followed >= mark.step) return;
  const Fence after = fence(mark, true);
  context_.call(&ga_backend::stream_wait, lane.stream->get(), after.event->get());
  followed = after.mark.step;
}

void Timeline::follow_barrier(Lane &lane) {
  follow(lane, barrier_);
  lane.is_behind = false;
}

bool Timeline::follow_all(Lane &lane) {
  bool is_shared = false;
  for (Lane &other : lanes_)
    // The last barrier stands for all the work before it.
    if (&other != &lane && other.last >= barrier_.step && !Mark{&other, other.last}.is_done()) {
      follow(lane, {&other, other.last});
      is_shared = true;
    }
  return is_shared;
}

void Timeline::set_barrier(Mark mark) noexcept {
  barrier_ = mark;
  for (Lane &lane : lanes_) lane.is_behind = &lane != mark.lane;
}

Fence Timeline::fence(Mark mark, bool pollable) {
  Lane &lane = *mark.lane;
  for (const Fence &fence : lane.events)
    if (fence.mark.step >= mark.step) return fence;
  return pollable ? record(lane, false) : Fence{{&lane, lane.last}, nullptr, lane.stream};
}

std::optional<Fence> Timeline::last_fence(size_t lane_number, bool pollable) {
  Lane &lane = lanes_[lane_number];
  const Mark last{&lane, lane.last};
  // An open stream may hold foreign work, which has no step.
  if (lane.stream && !pollable) return Fence{last, nullptr, lane.stream};
  if (last.is_done()) return std::nullopt;
  return fence(last, pollable);
}

std::vector<Fence> Timeline::fences(bool pollable) {
  std::vector<Fence> all;
  for (size_t number = 0; number < lanes_.size(); ++number)
    if (auto fence = last_fence(number, pollable)) all.push_back(std::move(*fence));
  return all;
}

void fail_as_captured() {
  fail(GA_INVALID_ERROR, "another library is capturing a stream that this work must be ordered "
                         "with, and only a kernel's launch on that stream can be captured");
}

void note_done(Mark mark) {
  uint64_t done = mark.lane->done.load(std::memory_order_relaxed);
  while (done < mark.step && !mark.lane->done.compare_exchange_weak(done, mark.step)) {
  }
}

void wait_for(Context &context, const Fence &fence) {
  const auto alive = context.keep_alive();
  if (fence.event)
    context.call(&ga_backend::event_wait, fence.event->get());
  else
    context.call(&ga_backend::stream_sync, fence.stream->get());
  note_done(fence.mark);
}

void outwait(Context &context, const Fence &fence) noexcept {
  const ga_backend &backend = context.backend();
  fence.event ? backend.event_wait(context.native(), fence.event->get())
              : backend.stream_sync(context.native(), fence.stream->get());
}

bool is_reached(Context &context, const Fence &fence) {
  const auto alive = context.keep_alive();
  int done = 0;
  context.call(&ga_backend::event_poll, fence.event->get(), &done);
  if (done) note_done(fence.mark);
  return done != 0;
}

bool are_reached(Context &context, std::span<const Fence> fences, double timeout) {
  using Seconds = std::chrono::duration<double>;
  const auto start = std::chrono::steady_clock::now();
  for (const Fence &fence : fences)
    while (!is_reached(context, fence)) {
      const double waited = Seconds(std::chrono::steady_clock::now() - start).count();
      if (waited >= timeout) return false;
      // Sleeping costs at least 50 µs, so short waits spin, and long ones end a few percent late.
      if (waited < 500e-6)
        std::this_thread::yield();
      else
        std::this_thread::sleep_for(Seconds(std::min({waited / 32, 1e-3, timeout - waited})));
    }
  return true;
}

} // namespace ga
