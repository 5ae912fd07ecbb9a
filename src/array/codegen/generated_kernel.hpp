// A generated kernel on a device, and what plans need to know of that device and its arrays.
#pragma once

#include "array/codegen/generator.hpp"
#include "array/ops/array.hpp"

#include <bit>

namespace ga {
class Kernel;
class Program;
} // namespace ga

namespace ga::array {

/// Its build has not started.
Ref<Program> program_of(Context &context, const KernelSource &source);

/// Its first parameter is its plan, and the others are buffers. Threads may share it.
class GeneratedKernel {
public:
  /// Blocks for the build.
  GeneratedKernel(Context &context, const KernelSource &source);
  GeneratedKernel(Program &program, const KernelSource &source);
  ~GeneratedKernel();

  /// Runs at least `threads` threads. With a `block` of 0, the scheduler chooses its size.
  void launch(size_t threads, size_t block, const PackedArguments &plan,
              std::span<Buffer *const> buffers);

  /// The most threads in a block, which can be far fewer than the device allows.
  size_t largest_block() const;

private:
  Ref<Kernel> kernel_;
};

/// A plan and its kernel. Only a built kernel tells its largest block, so this may plan again.
template <class MakePlan, class KernelFor>
auto plan_that_fits(Machine machine, MakePlan make_plan, KernelFor kernel_for) {
  for (;;) {
    auto plan = make_plan(machine);
    GeneratedKernel &kernel = kernel_for(plan);
    if (plan.block_threads() <= kernel.largest_block()) return std::pair(std::move(plan), &kernel);
    machine.block = std::bit_floor(std::min(kernel.largest_block(), machine.block / 2));
  }
}

Machine machine_of(const Context &context);

/// Without buffers, every array counts as aligned.
std::vector<Operand> operands_of(std::span<const Variable> arrays,
                                 std::span<Buffer *const> buffers);

std::vector<const Layout *> layouts_of(std::span<const Array> arrays);
std::vector<Buffer *> buffers_of(std::span<const Array> arrays);

} // namespace ga::array
