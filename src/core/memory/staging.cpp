#include "core/memory/staging.hpp"

#include "core/memory/pinned.hpp"
#include "core/process.hpp"
#include "core/rounding.hpp"
#include "core/thread_pool.hpp"

#include <algorithm>
#include <cstring>

namespace ga {
namespace {

constexpr size_t most_workers = 8;
constexpr size_t largest_chunk = size_t{2} << 20;
constexpr size_t smallest_chunk = size_t{512} << 10;
// Waking the threads takes about a millisecond, and the driver's copy is fast while it fits the
// host's cache.
constexpr size_t smallest_staged_copy = size_t{24} << 20;

struct CopyThreads : ThreadPool {
  CopyThreads() : ThreadPool(most_workers) {}
};

/// Two chunks for each worker: it fills or empties one while the device has the other.
struct StagingMemory : ContextPart {
  std::mutex in_use;
  std::optional<PinnedBlock> block;

  explicit StagingMemory(Context &) {}
};

/// Slots for small copies, which are reused after a wait for the context's stream.
struct StagingRing : ContextPart {
  static constexpr size_t size = size_t{512} << 10;
  static constexpr size_t largest_copy = size_t{16} << 10;

  std::mutex in_use;
  std::optional<PinnedBlock> block;
  size_t used = 0;

  explicit StagingRing(Context &) {}
};

/// One copy. The caller is a worker too, so it ends even if no other thread gets to it.
class StagedCopy {
public:
  StagedCopy(Context &context, ga_stream stream, const HostCopy &copy, char *chunks, size_t chunk)
      : context_(context), stream_(stream), copy_(copy), chunks_(chunks), chunk_(chunk) {}

  void work() noexcept {
    std::unique_lock lock(mutex_);
    if (next_ >= copy_.size) return;
    char *chunks = chunks_ + 2 * largest_chunk * joined_++;
    ++working_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      alternate(chunks);
    } catch (...) {
      failure = std::current_exception();
      next_ = copy_.size;
    }
    lock.lock();
    if (failure) failure_ = failure;
    --working_;
    finished_.notify_all();
  }

  void finish() {
    work();
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [this] { return working_ == 0; });
    if (!failure_) return;
    // Chunks may still be in flight, and the next copy will reuse them.
    context_.backend().stream_sync(context_.native(), stream_);
    std::rethrow_exception(failure_);
  }

private:
  struct Slot {
    char *chunk;
    std::optional<Resource> event{};
    size_t start = 0;
    size_t size = 0;
  };

  void alternate(char *chunks) {
    Slot slots[2] = {{chunks}, {chunks + largest_chunk}};
    for (size_t turn = 0;; turn ^= 1) {
      drain(slots[turn]);
      if (!start(slots[turn])) return drain(slots[turn ^ 1]);
    }
  }

  bool start(Slot &slot) {
    slot.start = next_.fetch_add(chunk_);
    if (slot.start >= copy_.size) return false;
    slot.size = std::min(chunk_, copy_.size - slot.start);
    if (copy_.to_device) std::memcpy(slot.chunk, copy_.host + slot.start, slot.size);
    HostCopy{copy_.device, copy_.offset + slot.start, slot.chunk, slot.size, copy_.to_device}.queue(
        context_, stream_, false);
    slot.event.emplace(context_.resources(), context_.backend().event_free);
    context_.call(&ga_backend::event_record, stream_, 0, slot.event->out());
    return true;
  }

  void drain(Slot &slot) {
    if (!slot.event) return;
    context_.call(&ga_backend::event_wait, slot.event->get());
    slot.event.reset();
    if (!copy_.to_device) std::memcpy(copy_.host + slot.start, slot.chunk, slot.size);
  }

  Context &context_;
  ga_stream stream_;
  HostCopy copy_;
  char *chunks_;
  size_t chunk_;
  std::atomic<size_t> next_{0};
  std::mutex mutex_;
  std::condition_variable finished_;
  size_t joined_ = 0;
  size_t working_ = 0;
  std::exception_ptr failure_;
};

} // namespace

void HostCopy::queue(Context &context, ga_stream stream, bool waits) const {
  if (to_device)
    context.call(&ga_backend::write, stream, device, offset, host, size, waits);
  else
    context.call(&ga_backend::read, stream, host, device, offset, size, waits);
}

bool copy_in_stages(Context &context, ga_stream stream, const HostCopy &copy) {
  if (copy.size < smallest_staged_copy || context.info().shares_host_memory) return false;
  auto &threads = immortal<CopyThreads>();
  if (threads.limit() < 2 || context.part<PinnedMemory>().contains(copy.host)) return false;
  auto &memory = context.part<StagingMemory>();
  const std::unique_lock lock(memory.in_use, std::try_to_lock);
  if (!lock) return false;
  if (!memory.block &&
      !succeeds([&] { memory.block.emplace(context, 2 * largest_chunk * threads.limit()); }))
    return false;
  const size_t chunk = std::clamp(round_up(copy.size / (4 * threads.limit()), smallest_chunk),
                                  smallest_chunk, largest_chunk);
  const size_t workers = std::min(threads.limit(), copy.size / (2 * chunk));
  const auto staged =
      std::make_shared<StagedCopy>(context, stream, copy, memory.block->data(), chunk);
  succeeds([&] {
    for (size_t worker = 1; worker < workers; ++worker) threads.post([staged] { staged->work(); });
  });
  staged->finish();
  return true;
}

size_t largest_ring_copy(const Context &context) {
  return context.info().shares_host_memory ? 0 : StagingRing::largest_copy;
}

bool copy_through_ring(Context &context, const HostCopy &copy, bool is_idle) {
  if (copy.size > largest_ring_copy(context)) return false;
  // Queued work may have yet to fill a pinned source.
  if (copy.to_device && !is_idle && context.part<PinnedMemory>().contains(copy.host)) return false;
  auto &ring = context.part<StagingRing>();
  const std::unique_lock lock(ring.in_use, std::try_to_lock);
  if (!lock || (!ring.block && !succeeds([&] { ring.block.emplace(context, StagingRing::size); })))
    return false;
  ga_stream stream = context.stream().native();
  if (ring.used + copy.size > StagingRing::size) {
    context.call(&ga_backend::stream_sync, stream);
    ring.used = 0;
  }
  char *slot = ring.block->data() + ring.used;
  ring.used += round_up(copy.size, size_t{256});
  if (copy.to_device) std::memcpy(slot, copy.host, copy.size);
  HostCopy{copy.device, copy.offset, slot, copy.size, copy.to_device}.queue(context, stream,
                                                                            !copy.to_device);
  if (!copy.to_device) {
    std::memcpy(copy.host, slot, copy.size);
    ring.used = 0;
  }
  return true;
}

} // namespace ga
