// The general way to run a block: each thread is a fiber, which runs until it needs the others.
#pragma once

#include "backends/cpu/fiber.hpp"
#include "backends/cpu/kernel_failure.hpp"

#include <functional>

namespace ga::cpu {

class BlockThreads {
public:
  /// Called now and then while the block spins. It says whether to go on.
  using LongWait = std::function<bool()>;

  explicit BlockThreads(KernelStack &stack) : stack_(stack) {}

  void run(const ImageKernel &kernel, Block &block, const std::byte *arguments,
           const LongWait &on_long_wait);

  // The running thread calls these, which host_image.hpp describes.
  uint32_t barrier(const char *site, uint32_t predicate);
  uint32_t shuffle(uint32_t step, uint32_t mask, uint32_t value, uint32_t lane);
  uint32_t ballot(uint32_t step, uint32_t mask, uint32_t predicate);
  uint32_t converge(uint32_t step);
  void spin();
  /// No thread runs after this one.
  void stop() { is_stopped_ = true; }

private:
  enum State { fresh, ready, spinning, converging, shuffling, voting, at_barrier, done, states };

  struct Thread {
    Index index;
    Fiber fiber;
    const char *site;
    uint32_t step, mask, value, source_lane, result;
  };

  /// For each state, a bit for each lane that is in it.
  struct Warp {
    std::array<uint32_t, states> lanes;
    uint32_t rounds_of_spinning;
    Thread *threads;
  };

  uint32_t wait(State state);
  void run_lanes(Warp &warp, State state);
  void run_warp(Warp &warp);
  static bool meet_where_complete(Warp &warp);
  static void meet_at_first_step(Warp &warp, uint32_t among);
  static void meet(Warp &warp, State state, uint32_t lanes);
  bool pass_barrier();

  KernelStack &stack_;
  const ImageKernel *kernel_ = nullptr;
  Block *block_ = nullptr;
  const std::byte *arguments_ = nullptr;
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  Thread *running_ = nullptr;
  State next_state_ = done;
  bool is_stopped_ = false;
};

} // namespace ga::cpu
