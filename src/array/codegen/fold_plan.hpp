// Chooses the kernel and the launch for a reduction or a scan. See device/fold.cluda.
#pragma once

#include "array/codegen/walk.hpp"

#include <compare>

namespace ga::array {

/// After the operands of the arrays come those of the spans' totals, and of the position.
struct FoldSpace {
  Starts starts;
  Axes kept;
  Axes folded;

  size_t spans_operand() const { return starts.size() - 2; }
  size_t position_operand() const { return starts.size() - 1; }
};

/// The part of a plan that is compiled in. It holds no size and no stride.
struct FoldVariant {
  bool scan = false;
  bool narrow = false;   ///< Indices have 32 bits.
  bool across = false;   ///< A pack holds an element for each of several results.
  bool teams = false;    ///< Threads work together, through shared memory.
  bool in_order = false; ///< A thread meets positions in rising order.
  bool ragged = false;   ///< A row is not a whole number of aligned packs.
  bool chained = false;  ///< A scan's spans get their totals from each other, in one launch.
  size_t kept_rank = 2;
  size_t folded_rank = 1;
  size_t block = 1;
  size_t width = 1;            ///< Of a pack.
  size_t steps = 1;            ///< Loads that a thread has in flight for each array.
  size_t lines_per_thread = 1; ///< Short lines that a thread reduces at once.
  std::vector<Route> routes;

  auto operator<=>(const FoldVariant &) const = default;
};

struct FoldPlan {
  static constexpr size_t fields = 8; ///< The words between the starts and the axes.

  FoldVariant variant;
  FoldSpace space; ///< Its last kept axis counts the spans.
  size_t units_per_block = 1;
  size_t team = 1;
  bool lanes_adjacent = true; ///< Neighbouring threads are in one team, not in neighbouring ones.
  size_t span = 1;

  size_t spans() const { return space.kept.back().size; }
  size_t results() const { return element_count(space.kept) / spans(); }
  size_t block_threads() const { return variant.block; }
  size_t threads() const {
    return divide_up(part_count(space.kept), units_per_block) * variant.block;
  }
  /// What a chained scan needs, zeroed, for its ticket and the notes of device/look_back.cluda.
  size_t note_bytes(size_t total_size) const;
  /// The struct in device/fold.cluda, up to its scalars.
  PackedArguments words(std::span<const Operand> operands, size_t count) const;
};

/// There is at least one result. `total_size` is the size of a running total.
FoldPlan plan_reduction(FoldSpace space, std::span<const Operand> operands, size_t total_size,
                        const Machine &machine);

/// The same, for one folded axis that is not empty.
FoldPlan plan_scan(FoldSpace space, std::span<const Operand> operands, size_t total_size,
                   const Machine &machine);

} // namespace ga::array
