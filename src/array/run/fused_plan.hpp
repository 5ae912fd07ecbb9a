// A graph made ready for inputs of certain layouts: its launches, their kernels, and its buffers.
#pragma once

#include "array/codegen/launches.hpp"
#include "array/run/fused.hpp"

namespace ga::array {

struct SourcedKernel;

class FusedPlan {
public:
  /// Blocks for the builds. It points into the graph. `addresses` is as for a LaunchPlanner.
  FusedPlan(Context &context, Machine machine, const ExprGraph &graph, Circumstances run,
            const std::vector<size_t> &addresses);

  std::vector<LaunchDescription> descriptions() const;
  void run(FusedRunner::Inputs inputs, const std::function<void(size_t, Array)> &deliver) const;

private:
  struct ReadyLaunch {
    PlannedLaunch planned; ///< Its kernel has taken its source.
    std::shared_ptr<SourcedKernel> kernel = {};
  };
  using Step = std::variant<ReadyLaunch, CopyStep, ExponentCheck>;
  class Memory;

  void build();
  size_t largest_block_if_exceeded() const;
  void share_allocations();
  void queue(const ReadyLaunch &launch, const Memory &memory,
             std::span<const ElementBytes> scalars) const;

  Context &context_;
  const ExprGraph &graph_;
  Schedule schedule_;
  std::vector<Step> steps_;
  std::vector<ElementBytes> constants_;  ///< For each scalar of the schedule.
  std::vector<size_t> allocation_bytes_; ///< What a run allocates.
  std::vector<size_t> allocation_of_;    ///< For each buffer after those of the inputs.
};

} // namespace ga::array
