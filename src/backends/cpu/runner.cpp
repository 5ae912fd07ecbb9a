#include "backends/cpu/runner.hpp"

#include <xmmintrin.h>

#include <mutex>
#include <utility>

namespace ga::cpu {
namespace {

/// Round to nearest, keep subnormal numbers, and trap on nothing, whatever the program has set.
constexpr unsigned kernel_rounding = _MM_MASK_MASK;

std::mutex idle_runners_mutex;
Runner *idle_runners = nullptr;
size_t idle_count = 0;

} // namespace

thread_local Runner *Runner::current_ = nullptr;

Runner::Runner() : threads_(stack_), shared_(most_shared_bytes + 2 * shared_margin) {}

std::unique_ptr<Runner, Runner::GiveBack> Runner::borrow() {
  std::unique_lock lock(idle_runners_mutex);
  Runner *runner = idle_runners;
  if (runner) {
    idle_runners = runner->next_idle_;
    --idle_count;
  }
  lock.unlock();
  if (!runner) runner = new Runner;
  runner->host_rounding_ = _mm_getcsr();
  _mm_setcsr(kernel_rounding);
  return std::unique_ptr<Runner, GiveBack>(current_ = runner);
}

void Runner::GiveBack::operator()(Runner *runner) const {
  _mm_setcsr(runner->host_rounding_);
  if (std::exchange(runner->has_printed, false)) std::fflush(stdout);
  std::unique_ptr<Runner> owned(runner);
  const std::lock_guard lock(idle_runners_mutex);
  // Blocks that wait for each other may have had thousands.
  if (idle_count > 2 * core_count()) return;
  runner->next_idle_ = std::exchange(idle_runners, owned.release());
  ++idle_count;
}

void Runner::prepare(const ImageKernel &kernel, const Block &block, const std::byte *arguments,
                     uint32_t launch) {
  launch_ = launch;
  kernel_ = &kernel;
  arguments_ = arguments;
  block_ = block;
  block_.shared = shared_.start() + shared_margin;
  block_.dynamic_shared =
      block_.shared + (kernel.shared_bytes + alignment - 1) / alignment * alignment;
  const size_t frame_bytes = kernel.frame_bytes * block.gang_count;
  if (frame_bytes > (frames_ ? frames_->size() : 0)) frames_.emplace(frame_bytes);
  if (frames_) block_.frames = frames_->start();
}

void Runner::run(const std::array<uint32_t, 3> &index, const BlockThreads::LongWait &on_long_wait) {
  std::ranges::copy(index, block_.block_idx);
  if (Form(kernel_->form) == Form::threads)
    threads_.run(*kernel_, block_, arguments_, on_long_wait);
  else
    stack_.start(*kernel_, block_, arguments_);
  if (failure) throw KernelFailure(*std::exchange(failure, std::nullopt));
}

RaceFinder &Runner::races() {
  if (!races_) races_ = std::make_unique<RaceFinder>();
  races_->enter(launch_, block_);
  return *races_;
}

GPUARRAY_SUSPENDS void Runner::stop() {
  threads_.stop();
  stack_.suspend();
}

} // namespace ga::cpu
