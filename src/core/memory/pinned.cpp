#include "core/memory/pinned.hpp"

namespace ga {

PinnedBlock::PinnedBlock(Context &context, size_t size)
    : memory_(context.resources(), context.backend().memory_free[GA_MEMORY_PINNED]), size_(size) {
  context.call(&ga_backend::memory_new, GA_MEMORY_PINNED, size, memory_.out(), &host_);
}

void *PinnedMemory::allocate(size_t size) {
  const auto alive = context_.keep_alive();
  auto block = std::make_unique<PinnedBlock>(context_, std::max<size_t>(size, 1));
  char *address = block->data();
  const std::lock_guard lock(mutex_);
  blocks_.emplace(address, std::move(block));
  context_.add_user();
  return address;
}

void PinnedMemory::free(void *address) {
  std::unique_lock lock(mutex_);
  auto entry = blocks_.extract(static_cast<char *>(address));
  lock.unlock();
  if (!entry) fail(GA_VALUE_ERROR, "{} is not pinned memory of this context", address);
  context_.settle();
  entry = {};
  context_.drop_user();
}

void PinnedMemory::list_ranges(std::vector<AddressRange> &ranges) {
  const std::lock_guard lock(mutex_);
  for (const auto &[address, block] : blocks_)
    ranges.push_back({reinterpret_cast<uintptr_t>(address), block->size()});
}

bool PinnedMemory::contains(const void *address) {
  const auto *byte = static_cast<const char *>(address);
  std::unique_lock lock(mutex_);
  if (auto after = blocks_.upper_bound(byte); after != blocks_.begin()) {
    const PinnedBlock &block = *std::prev(after)->second;
    if (byte < block.data() + block.size()) return true;
  }
  lock.unlock();
  int pinned = 0;
  if (context_.backend().memory_is_pinned)
    context_.call(&ga_backend::memory_is_pinned, address, &pinned);
  return pinned != 0;
}

} // namespace ga
