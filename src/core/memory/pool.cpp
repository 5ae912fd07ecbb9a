#include "core/memory/pool.hpp"

#include "core/memory/sharing.hpp"

#include <algorithm>
#include <bit>

namespace ga {

Bin bin_for(size_t size) {
  constexpr size_t smallest = 256;
  const size_t last_byte = std::max(size, smallest) - 1;
  const auto shift = static_cast<size_t>(std::bit_width(last_byte)) - 4;
  const size_t sixteenths = last_byte >> shift;
  return {shift * 8 + sixteenths - 8, (sixteenths + 1) << shift};
}

Pool::Pool(Context &context)
    : context_(context),
      limit_(context.options().pool_limit.value_or(context.info().global_memory / 4)) {}

std::unique_ptr<Buffer> Pool::take(size_t size) {
  const size_t most = context_.info().max_allocation;
  // Where a checked kernel has only an address to go by, a gap keeps it out of the next array.
  const size_t gap = context_.options().checks ? 256 : 0;
  const Bin bin = bin_for(std::min(std::min(size, most) + gap, most));
  std::unique_lock lock(mutex_);
  if (Buffer *idle = bins_[bin.index]; idle && idle->capacity_ >= size) {
    bins_[bin.index] = idle->next_idle_;
    info_.idle_bytes -= idle->capacity_;
    info_.used_bytes += idle->capacity_;
    ++info_.hits;
    return std::unique_ptr<Buffer>(idle);
  }
  lock.unlock();
  // Rounding up must not be what makes an allocation fail.
  size_t capacity = std::min(bin.capacity, most);
  const bool is_rounded = capacity >= size && context_.options().pools;
  auto block = is_rounded ? try_allocate(GA_MEMORY_DEVICE, capacity) : nullptr;
  if (!block) {
    capacity = std::max<size_t>(size, 1);
    block = allocate(GA_MEMORY_DEVICE, capacity);
  }
  block->capacity_ = capacity;
  lock.lock();
  info_.used_bytes += capacity;
  info_.peak_bytes = std::max(info_.peak_bytes, info_.used_bytes + info_.idle_bytes);
  ++info_.misses;
  return block;
}

void Pool::give_back(std::unique_ptr<Buffer> block) noexcept {
  const size_t capacity = block->capacity_;
  std::unique_lock lock(mutex_);
  info_.used_bytes -= capacity;
  // Only the driver knows when the borrower's work on it ends.
  if (block->history_->was_lent && !can_follow_borrowers(context_)) return lock.unlock();
  if (capacity <= limit_ && info_.idle_bytes > limit_ - capacity) {
    // The sizes in use have changed, and the newest is the likeliest to be wanted again.
    lock.unlock();
    clear();
    lock.lock();
  }
  if (!context_.options().pools || capacity > limit_ || info_.idle_bytes > limit_ - capacity) {
    lock.unlock();
    return free(std::move(block));
  }
  info_.idle_bytes += capacity;
  Buffer *&bin = bins_[bin_for(capacity).index];
  block->next_idle_ = bin;
  bin = block.release();
}

std::unique_ptr<Buffer> Pool::try_allocate(int kind, size_t size) {
  const auto alive = context_.keep_alive();
  const ga_backend &backend = context_.backend();
  auto block = std::make_unique<Buffer>(context_, backend.memory_free[kind]);
  const int code =
      backend.memory_new(context_.native(), kind, size, block->memory_.out(), &block->host_);
  if (code == GA_MEMORY_ERROR) return nullptr;
  context_.device().plugin().check(code);
  block->native = block->memory_.get();
  block->footprint_.own(context_, block->native, size);
  return block;
}

std::unique_ptr<Buffer> Pool::allocate(int kind, size_t size) {
  Device &device = context_.device();
  if (size > device.info().max_allocation)
    fail(GA_MEMORY_ERROR,
         "out of memory: {} bytes is more than the largest allocation of {}, {} bytes", size,
         device.id(), device.info().max_allocation);
  if (auto block = try_allocate(kind, size)) return block;
  for (const auto &context : device.contexts()) {
    // OpenCL frees a block only once its work has ended.
    context->settle();
    context->part<Pool>().clear();
  }
  if (auto block = try_allocate(kind, size)) return block;
  fail(GA_MEMORY_ERROR,
       "{} is out of memory: {} bytes were asked for, and this context uses {} of {}", device.id(),
       size, info().used_bytes, device.info().global_memory);
}

void Pool::clear() noexcept {
  std::unique_lock lock(mutex_);
  const auto bins = std::exchange(bins_, {});
  info_.idle_bytes = 0;
  lock.unlock();
  for (Buffer *block : bins)
    while (block) free(std::unique_ptr<Buffer>(std::exchange(block, block->next_idle_)));
}

void Pool::free(std::unique_ptr<Buffer> block) noexcept {
  // Where memory is a bare address, the driver cannot tell which work still uses it.
  if (!(context_.backend().flags & GA_BACKEND_ADDRESSES)) return;
  const bool has_waited = succeeds([&] {
    if (block->history_->was_lent) block->use_on(context_.stream(), true);
    block->wait();
  });
  if (!has_waited) context_.settle();
}

gpupool_info Pool::info() {
  const std::lock_guard lock(mutex_);
  return info_;
}

size_t Pool::limit() {
  const std::lock_guard lock(mutex_);
  return limit_;
}

void Pool::set_limit(size_t bytes) {
  std::unique_lock lock(mutex_);
  limit_ = bytes;
  const bool is_over = info_.idle_bytes > bytes;
  lock.unlock();
  if (is_over) clear();
}

} // namespace ga
