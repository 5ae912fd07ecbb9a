// The stack that kernels run on, and threads that take turns on it.
#pragma once

#include "backends/cpu/pages.hpp"

#include <vector>

/// For a function that is on the stack while its fiber is suspended. A sanitizer's records of its
/// frame would not be saved with it.
#define GPUARRAY_SUSPENDS __attribute__((no_sanitize("address", "thread")))

namespace ga::cpu {

/// What a suspended fiber had on the stack.
using Fiber = std::vector<std::byte>;

/// All fibers run at the same addresses, and are copied away while they wait: no CUDA thread may
/// point into another's local memory. Their frames are small, so this costs little, and one deep,
/// guarded stack does for a thousand, whose guards would use up the process's mappings.
class KernelStack {
public:
  static constexpr size_t size = size_t{8} << 20;

  KernelStack();

  /// These two return when the fiber ends or is suspended.
  void start(const ImageKernel &kernel, const Block &block, const std::byte *arguments);
  void resume(const Fiber &fiber);
  /// After a suspension. Without it, the fiber is dropped.
  void save(Fiber &fiber) const;

  /// The running fiber calls it.
  void suspend();

private:
  std::byte *top() const { return pages_.start() + pages_.size(); }

  Pages pages_;
  std::byte *host_pointer_ = nullptr;
  std::byte *fiber_pointer_ = nullptr;
};

} // namespace ga::cpu
