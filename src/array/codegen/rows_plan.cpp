#include "array/codegen/rows_plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace ga::array {
namespace {

constexpr size_t warp_threads = 32;
/// A thread does a row this short by itself, as its neighbours then use the rest of each sector.
constexpr size_t shortest_shared_row = 9;
/// Rows that lie across memory are read again for each pass, which the cache allows up to here.
constexpr size_t longest_cached_row = 32;
/// Rounding errors grow with the length of a chain of sums.
constexpr size_t longest_chain = 1024;
/// With so few elements, one launch beats several however it reads them.
constexpr size_t few_elements = 1 << 16;
constexpr size_t elements_per_thread = 16;
/// Up to here a thread takes fewer, or neighbouring threads would read far apart.
constexpr size_t longest_short_row = 48;
/// Of all the rows that a thread holds.
constexpr size_t most_held_bytes = 512;
constexpr size_t cpu_partial_totals = 64;
constexpr size_t cpu_rows_piece = 16384;
constexpr size_t fewest_cpu_rows = 16;

/// The array with the most elements of its own, whose order in memory the kernel follows.
size_t largest_array(const FoldSpace &space, std::span<const Operand> operands) {
  const auto elements = [&](size_t k) {
    size_t count = 1;
    for (const Axes *axes : {&space.kept, &space.folded})
      for (const Axis &axis : *axes) count *= axis.strides[k] != 0 ? axis.size : 1;
    return count;
  };
  size_t best = 0;
  for (size_t k = 1; k < operands.size(); ++k)
    if (elements(k) >= elements(best)) best = k;
  return best;
}

void choose_row_packs(RowsPlan &plan, std::span<const Operand> operands, size_t leader) {
  const FoldSpace &space = plan.space;
  const Axis &row = space.folded[0];
  size_t width = pack_bytes;
  for (size_t k = 0; k < operands.size(); ++k)
    if (row.strides[k] != 0) width = std::min(width, pack_bytes / operands[k].itemsize);
  const auto is_whole = [&](size_t k) {
    return row.strides[k] == 1 &&
           is_aligned(operands[k], k, width, space.starts, row, {&space.kept});
  };
  if (row.size % width != 0 || !is_whole(leader)) width = 1;
  plan.variant.width = width;
  for (size_t k = 0; k < operands.size(); ++k)
    if (is_whole(k)) plan.variant.routes[k] = Route::whole;
}

void plan_teams(RowsPlan &plan, std::span<const Operand> operands, size_t total_bytes,
                const Machine &machine) {
  RowsVariant &variant = plan.variant;
  Axis &row = plan.space.folded[0];
  const size_t slots = row.parts = row.size / variant.width;
  size_t pack_registers = 0;
  for (size_t k = 0; k < operands.size(); ++k)
    if (operands[k].reads && row.strides[k] != 0)
      pack_registers += std::max<size_t>(variant.width * operands[k].itemsize, 4);
  const size_t most_steps =
      std::bit_floor(most_held_bytes / std::clamp<size_t>(pack_registers, 1, most_held_bytes));
  const size_t most_threads =
      std::min(machine.largest_block, std::bit_floor(machine.shared_bytes / total_bytes));

  variant.teams = true;
  const size_t elements =
      row.size <= longest_short_row ? elements_per_thread / 4 : elements_per_thread;
  variant.steps = std::min(std::max<size_t>(elements / variant.width, 2), most_steps);
  // Each total that a team shares takes as long as several elements.
  const size_t largest_team = total_bytes > 8 ? machine.block / 2 : most_threads / 2;
  if (slots > variant.steps * largest_team && slots <= 2 * variant.steps * most_threads &&
      2 * variant.steps <= most_steps)
    variant.steps *= 2;
  const size_t wanted = divide_up(slots, variant.steps);
  variant.resident = wanted <= most_threads;
  plan.team = std::min(most_threads, wanted <= warp_threads
                                         ? std::bit_ceil(wanted)
                                         : divide_up(wanted, warp_threads) * warp_threads);
  variant.block = std::max<size_t>(most_threads, 2);
  const size_t block = machine.block / (plan.team < warp_threads ? 2 : 4);
  if (std::has_single_bit(plan.team))
    plan.rows_per_block = std::max<size_t>(std::min(block, most_threads) / plan.team, 1);
}

} // namespace

PackedArguments RowsPlan::words(std::span<const Operand> operands) const {
  const auto row_shift = static_cast<size_t>(std::bit_width(team - 1));
  PackedArguments words = start_words(space.starts, operands);
  for (const size_t word :
       {element_count(space.kept), rows_per_block, team, row_shift, space.folded[0].parts})
    words.push_back(static_cast<int64_t>(word));
  append(words, space.kept);
  append(words, space.folded);
  return words;
}

std::optional<RowsPlan> plan_rows(FoldSpace space, std::span<const Operand> operands,
                                  size_t total_bytes, const Machine &machine) {
  const size_t leader = largest_array(space, operands);
  simplify(space.kept, space.starts, leader);
  simplify(space.folded, space.starts, leader);
  if (space.folded.size() != 1) return {};

  RowsPlan plan{{}, std::move(space)};
  RowsVariant &variant = plan.variant;
  Axes &kept = plan.space.kept;
  const Axis &row = plan.space.folded[0];
  const size_t rows = element_count(kept);
  const auto pace = static_cast<size_t>(std::abs(row.strides[leader]));
  const bool lies_across = rows > 1 && kept[0].strides[leader] != 0 &&
                           static_cast<size_t>(std::abs(kept[0].strides[leader])) < pace;
  const bool streams = pace != 0 && !lies_across;
  const bool is_small = rows * row.size <= few_elements;
  variant.narrow = !machine.cpu && fits_32_bits(kept, plan.space.folded);
  variant.in_order = row.strides[plan.space.position_operand()] > 0;
  variant.routes.assign(operands.size(), Route::each);

  const bool fills_device = rows >= machine.resident_threads / 4 && row.size <= longest_chain;
  if (machine.cpu || row.size < shortest_shared_row ||
      (!streams && (row.size <= longest_cached_row || fills_device))) {
    for (size_t k = 0; k < operands.size(); ++k)
      if (row.strides[k] == 1) variant.routes[k] = Route::whole;
    plan.beats_a_fold = pace == 0;
    plan.rows_per_block = variant.block = machine.block;
  } else {
    choose_row_packs(plan, operands, leader);
    plan_teams(plan, operands, total_bytes, machine);
    const bool has_blocks = rows * plan.team >= machine.resident_threads / 4;
    plan.runs_well = is_small || (!lies_across && (variant.resident || has_blocks));
  }
  if (machine.cpu) {
    if (row.size >= cpu_partial_totals) variant.steps = cpu_partial_totals;
    variant.block = 1;
    plan.rows_per_block = divide_up(machine.thread_share(cpu_rows_piece), row.size);
    plan.runs_well = is_small || row.size <= longest_cached_row ||
                     (!lies_across && (rows >= fewest_cpu_rows || row.size <= few_elements));
    plan.beats_a_fold |= streams && variant.steps > 1;
  }
  const size_t share = divide_up(row.size, plan.team);
  const size_t chains = variant.teams ? variant.width : variant.steps;
  plan.runs_well &= share <= machine.thread_share(longest_chain * chains);
  pad(kept, machine.cpu ? 4 : 1);
  variant.kept_rank = kept.size();
  return plan;
}

} // namespace ga::array
