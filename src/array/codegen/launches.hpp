// The launches that do the work of a fused kernel, planned and rendered but not built.
#pragma once

#include "array/codegen/generator.hpp"
#include "array/expr/schedule.hpp"

namespace ga::array {

struct PlannedLaunch {
  KernelSource source;
  std::string summary;
  size_t threads = 0;
  size_t block = 0;      ///< 0 leaves it to the scheduler.
  PackedArguments words; ///< Up to the scalars. They begin with the start of each array, in bytes.
  std::vector<BufferId> buffers;
  size_t arrays = 0;           ///< The first of the buffers.
  std::vector<size_t> scalars; ///< Of the schedule.
};

class LaunchPlanner {
public:
  /// `addresses` has the low bits of the address of each input's first element.
  LaunchPlanner(const Machine &machine, std::vector<size_t> addresses)
      : machine_(machine), addresses_(std::move(addresses)) {}

  bool suits_rows(const FusedKernel &kernel) const;

  /// Buffers for totals are added to the schedule.
  std::vector<PlannedLaunch> launches(const FusedKernel &kernel, Schedule &schedule) const;

private:
  struct Arrays {
    std::vector<BufferId> buffers;
    std::vector<Operand> operands;
    std::vector<const Layout *> layouts;
  };

  Arrays arrays_of(const FusedKernel &kernel) const;
  std::optional<RowsPlan> rows_plan(const FusedKernel &kernel, const Arrays &arrays) const;
  PlannedLaunch elementwise(const FusedKernel &kernel, const Arrays &arrays) const;
  std::vector<PlannedLaunch> fold(const FusedKernel &kernel, Arrays arrays,
                                  Schedule &schedule) const;

  Machine machine_;
  std::vector<size_t> addresses_;
};

} // namespace ga::array
