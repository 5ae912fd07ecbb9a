// Chooses the kernel and the launch for work on rows that has reductions in it. See
// device/rows.cluda.
#pragma once

#include "array/codegen/fold_plan.hpp"

#include <optional>

namespace ga::array {

/// The part of a plan that is compiled in. It holds no size and no stride.
struct RowsVariant {
  bool narrow = false;   ///< Indices have 32 bits.
  bool teams = false;    ///< Threads share a row. Otherwise each loops over its own.
  bool resident = false; ///< A team holds its row in registers.
  bool in_order = false; ///< Positions rise along a row.
  size_t kept_rank = 1;
  size_t block = 1; ///< The most threads that a block may have.
  size_t width = 1; ///< Of a pack.
  size_t steps = 1; ///< Packs that a thread of a team holds, or else a thread's partial totals.
  std::vector<Route> routes;
};

struct RowsPlan {
  static constexpr size_t fields = 5; ///< The words between the starts and the axes.

  RowsVariant variant;
  FoldSpace space; ///< It has one folded axis, and no spans.
  size_t team = 1;
  size_t rows_per_block = 1;
  bool runs_well = true;
  bool beats_a_fold = false; ///< Where the work is one fold, and either kernel would do.

  size_t block_threads() const { return variant.block == 1 ? 1 : team * rows_per_block; }
  size_t threads() const {
    return divide_up(element_count(space.kept), rows_per_block) * block_threads();
  }
  /// The struct in device/rows.cluda, up to its scalars.
  PackedArguments words(std::span<const Operand> operands) const;
};

/// Nothing if the folded axes do not merge into one. `total_bytes` is the size of a row's totals.
std::optional<RowsPlan> plan_rows(FoldSpace space, std::span<const Operand> operands,
                                  size_t total_bytes, const Machine &machine);

} // namespace ga::array
