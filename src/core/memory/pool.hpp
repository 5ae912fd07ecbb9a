// Whole allocations, binned by size and kept for reuse.
#pragma once

#include "core/memory/buffer.hpp"

#include <gpuarray/memory.h>

namespace ga {

struct Bin {
  size_t index;
  size_t capacity;
};

/// Eight bins to each doubling, so that a block is at most an eighth larger than was asked.
Bin bin_for(size_t size);

/// A block keeps its history while it is idle, so its next user waits for its last one's work.
class Pool : public ContextPart {
public:
  explicit Pool(Context &context);
  ~Pool() override { clear(); }

  std::unique_ptr<Buffer> take(size_t size);
  void give_back(std::unique_ptr<Buffer> block) noexcept;
  /// From the driver. If the device is full, all its pools are cleared and it is tried again.
  std::unique_ptr<Buffer> allocate(int kind, size_t size);

  void clear() noexcept;
  gpupool_info info();
  size_t limit();
  void set_limit(size_t bytes);

private:
  void free(std::unique_ptr<Buffer> block) noexcept;
  std::unique_ptr<Buffer> try_allocate(int kind, size_t size);

  Context &context_;
  std::mutex mutex_;
  size_t limit_;
  gpupool_info info_{};
  std::array<Buffer *, 512> bins_{};
};

} // namespace ga
