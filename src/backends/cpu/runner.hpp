// Runs blocks, one at a time, with the memory that a block needs.
#pragma once

#include "backends/cpu/block_threads.hpp"
#include "backends/cpu/races.hpp"

#include <memory>
#include <optional>

namespace ga::cpu {

class Runner {
public:
  struct GiveBack {
    void operator()(Runner *runner) const;
  };
  /// Until it is given back, it is the thread's `current` one.
  static std::unique_ptr<Runner, GiveBack> borrow();
  static Runner &current() { return *current_; }

  /// `block` has all but its index and its memory. No other launch has the number `launch`.
  void prepare(const ImageKernel &kernel, const Block &block, const std::byte *arguments,
               uint32_t launch);
  /// Throws a KernelFailure if the kernel fails.
  void run(const std::array<uint32_t, 3> &index, const BlockThreads::LongWait &on_long_wait);

  // The kernel calls these.
  const Block &block() const { return block_; }
  BlockThreads &threads() { return threads_; }
  RaceFinder &races();
  /// It does not come back.
  void stop();
  std::optional<KernelFailure> failure;
  bool has_printed = false;

private:
  Runner();

  static thread_local Runner *current_;

  KernelStack stack_;
  BlockThreads threads_;
  Pages shared_;
  std::optional<Pages> frames_;
  const ImageKernel *kernel_ = nullptr;
  const std::byte *arguments_ = nullptr;
  Block block_{};
  uint32_t launch_ = 0;
  std::unique_ptr<RaceFinder> races_;
  unsigned host_rounding_ = 0;
  Runner *next_idle_ = nullptr;
};

} // namespace ga::cpu
