#include "array/codegen/fold_plan.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace ga::array {
namespace {

/// A thread's batches: enough to repay its share of the team's work,
constexpr size_t fewest_batches = 2;
/// and at most two chains deep, which bounds the error of a sum.
constexpr size_t most_batches = 256;
/// A second launch repays itself only past this many batches.
constexpr size_t batches_worth_a_launch = 4;
/// Times that the device is filled, so that the last blocks leave little of it idle.
constexpr size_t waves = 2;
constexpr size_t batch_bytes = 64;
constexpr size_t most_steps = 16;
constexpr size_t most_lines_per_thread = 2;
constexpr size_t line_bytes = 128;
constexpr size_t results_side_by_side = 32;
/// GA_GROUP in device/look_back.cluda.
constexpr size_t look_back_group = 16;
constexpr size_t cpu_fold_piece = 16384;
constexpr size_t cpu_width = 16;
/// Packs take one more build, which is slow on a CPU, but let its compiler use vectors.
constexpr size_t shortest_cpu_packed_row = 1 << 16;

/// The input with the most elements of its own, whose order in memory the kernel follows.
size_t largest_input(const FoldSpace &space, std::span<const Operand> operands) {
  size_t best = 0;
  size_t most = 0;
  for (size_t k = 0; k < operands.size(); ++k) {
    size_t bytes = operands[k].itemsize;
    for (const Axes *axes : {&space.kept, &space.folded}) {
      for (const Axis &axis : *axes) bytes *= axis.strides[k] != 0 && axis.size > 0 ? axis.size : 1;
    }
    if (!operands[k].reads || bytes <= most) continue;
    best = k;
    most = bytes;
  }
  return best;
}

bool kept_runs_faster(const FoldSpace &space, size_t operand) {
  const auto pace = [&](const Axis &axis) {
    return axis.size > 1 ? static_cast<size_t>(std::abs(axis.strides[operand])) - 1 : SIZE_MAX;
  };
  return pace(space.kept[0]) < pace(space.folded[0]);
}

size_t steps_for(size_t bytes) {
  return std::clamp<size_t>(std::bit_floor(batch_bytes / std::max<size_t>(bytes, 1)), 1,
                            most_steps);
}

/// Uses whole packs where every input allows it. Single loads are nearly as fast from 4 bytes up.
void choose_packs(FoldPlan &plan, std::span<const Operand> operands, size_t total_size,
                  const Machine &machine) {
  FoldVariant &variant = plan.variant;
  const FoldSpace &space = plan.space;
  const Axis &along = variant.across ? space.kept[0] : space.folded[0];
  variant.routes.assign(operands.size(), Route::each);
  if (machine.cpu) {
    if (variant.across && along.size >= cpu_width) variant.width = cpu_width;
    if (variant.across || along.size < shortest_cpu_packed_row) return;
  }
  size_t width = widest_pack(operands, false);
  if (variant.across) width = std::min(width, std::bit_floor(batch_bytes / total_size));
  if (width <= 1) return;
  const auto inputs = std::ranges::count_if(operands, &Operand::reads);
  const size_t last = operands.size() - 1;
  // Ragged packs change the order of a sum, which on a CPU does not depend on alignment.
  if (!machine.cpu && inputs == 1 && !variant.across && space.folded.size() == 1 &&
      along.strides[last] == 1 && along.size >= shortest_ragged_row * width) {
    variant.ragged = along.size % width != 0 ||
                     !is_aligned(operands[last], last, width, space.starts, along, {&space.kept});
    variant.width = width;
    variant.routes[last] = Route::whole;
    return;
  }
  if (along.size % width != 0) return;
  std::vector<Route> routes = variant.routes;
  for (size_t k = 0; k < operands.size(); ++k) {
    if (!operands[k].reads) continue;
    const bool whole = along.strides[k] == 1 && is_aligned(operands[k], k, width, space.starts,
                                                           along, {&space.kept, &space.folded});
    if (!whole && along.strides[k] != 0) return;
    routes[k] = whole ? Route::whole : Route::same;
  }
  variant.width = width;
  variant.routes = std::move(routes);
}

size_t team_size(const FoldPlan &plan, size_t itemsize, const Machine &machine) {
  const FoldVariant &variant = plan.variant;
  const size_t slots = part_count(plan.space.folded);
  const size_t units = part_count(plan.space.kept);
  // Where the device has threads to spare, each further batch is one more wait for memory.
  const bool is_small = units * slots <= machine.resident_threads * variant.steps;
  size_t team =
      is_small ? divide_up(slots, variant.steps) : slots / (variant.steps * fewest_batches);
  size_t most = machine.block;
  if (variant.across) {
    most /= std::min(std::bit_ceil(plan.space.kept[0].parts), results_side_by_side);
    team = std::min(team, divide_up(machine.resident_threads * waves, units));
  } else {
    team = std::max(team, std::min(slots / 4, line_bytes / (variant.width * itemsize)));
  }
  return std::bit_floor(std::max<size_t>(std::min(team, most), 1));
}

/// Gives a thread several lines where one is far less than a batch.
void batch_short_lines(FoldPlan &plan, std::span<const Operand> operands) {
  FoldVariant &variant = plan.variant;
  const size_t slots = part_count(plan.space.folded);
  if (variant.teams || variant.across || variant.ragged || slots == 0 || slots > variant.steps)
    return;
  size_t bytes = 0;
  for (const Operand &operand : operands) {
    if (operand.reads)
      bytes += variant.steps * std::max<size_t>(variant.width * operand.itemsize, 4);
  }
  variant.lines_per_thread = std::min(steps_for(bytes), most_lines_per_thread);
  plan.units_per_block *= variant.lines_per_thread;
}

/// Cuts the folded axes into about `wanted` spans of `fewest` to `most` batches for each thread.
void cut_into_spans(FoldPlan &plan, size_t wanted, size_t fewest, size_t most,
                    const Machine &machine) {
  FoldSpace &space = plan.space;
  const size_t round = plan.team * plan.variant.steps;
  const size_t batches = std::max<size_t>(divide_up(part_count(space.folded), round), 1);
  const size_t even = std::min(std::max(divide_up(batches, wanted), fewest), most);
  const size_t batch = plan.variant.steps * plan.variant.width;
  const size_t allowed = std::max(machine.thread_share(SIZE_MAX) / batch, batches_worth_a_launch);
  const size_t each =
      batches <= batches_worth_a_launch ? batches : std::min({even, batches, allowed});
  plan.span = each * round;

  int64_t results = 1;
  for (Axis &axis : space.kept) {
    axis.strides[space.spans_operand()] = results;
    results *= static_cast<int64_t>(axis.size);
  }
  pad(space.kept, machine.cpu ? 4 : 1);
  pad(space.folded, 1);
  space.kept.push_back({divide_up(batches, each), Strides(space.starts.size())});
  space.kept.back().strides[space.spans_operand()] = results;

  plan.variant.kept_rank = space.kept.size();
  plan.variant.folded_rank = space.folded.size();
  plan.variant.block = machine.cpu ? 1 : machine.block;
  plan.units_per_block =
      machine.cpu ? divide_up(machine.thread_share(cpu_fold_piece), plan.span * plan.variant.width)
                  : machine.block / plan.team;
}

} // namespace

size_t FoldPlan::note_bytes(size_t total_size) const {
  size_t notes = 0;
  for (size_t count = spans(); count > 1; count = divide_up(count, variant.block)) notes += count;
  return (1 + notes * divide_up(total_size, 4)) * sizeof(uint64_t);
}

PackedArguments FoldPlan::words(std::span<const Operand> operands, size_t count) const {
  const auto lane_shift =
      static_cast<size_t>(lanes_adjacent ? 0 : std::countr_zero(units_per_block));
  const auto unit_shift = static_cast<size_t>(lanes_adjacent ? std::countr_zero(team) : 0);
  PackedArguments words = start_words(space.starts, operands);
  for (const size_t word : {part_count(space.kept), units_per_block, team, lane_shift, unit_shift,
                            part_count(space.folded), span, count}) {
    words.push_back(static_cast<int64_t>(word));
  }
  append(words, space.kept);
  append(words, space.folded);
  return words;
}

FoldPlan plan_reduction(FoldSpace space, std::span<const Operand> operands, size_t total_size,
                        const Machine &machine) {
  if (element_count(space.folded) == 0) space.folded = {{0, Starts(space.starts.size())}};
  const size_t leader = largest_input(space, operands);
  simplify(space.kept, space.starts, leader);
  simplify(space.folded, space.starts, leader);

  FoldPlan plan{{}, std::move(space)};
  FoldVariant &variant = plan.variant;
  Axes &kept = plan.space.kept;
  Axes &folded = plan.space.folded;
  variant.narrow = !machine.cpu && fits_32_bits(kept, folded);
  variant.in_order = folded.size() == 1 && folded[0].strides[plan.space.position_operand()] > 0;
  variant.across = kept_runs_faster(plan.space, leader);
  plan.lanes_adjacent = !variant.across;
  choose_packs(plan, operands, total_size, machine);
  Axis &packed = variant.across ? kept[0] : folded[0];
  packed.parts = divide_up(packed.size, variant.width);

  const size_t itemsize = operands[leader].itemsize;
  variant.steps =
      std::min(steps_for(variant.width * itemsize), divide_up(2 * most_steps, variant.width));
  if (machine.cpu) {
    variant.steps = most_steps / variant.width;
  } else {
    if (part_count(folded) <= 4)
      variant.steps = part_count(folded) == 1 ? 1 : std::min<size_t>(variant.steps, 4);
    const size_t results = variant.across ? variant.width : 1;
    // Many totals and a whole batch would take so many registers that few threads are resident.
    if (results * total_size >= batch_bytes && variant.width * itemsize == pack_bytes)
      variant.steps = std::min<size_t>(variant.steps, 2);
    if (results * total_size * machine.block <= machine.shared_bytes) {
      plan.team = team_size(plan, itemsize, machine);
    }
    variant.teams = plan.team > 1;
  }
  // With single loads, the two directions differ only in numbers that the kernel is given.
  variant.across &= variant.width > 1;

  // Spans are long enough that their totals take little memory beside the input.
  const size_t thrifty = divide_up(32 * total_size, itemsize * plan.team * variant.steps);
  const size_t wanted = divide_up(machine.resident_threads * waves, part_count(kept) * plan.team);
  cut_into_spans(plan, machine.cpu ? 1 : wanted, std::max(fewest_batches, thrifty), most_batches,
                 machine);
  if (!machine.cpu) batch_short_lines(plan, operands);
  return plan;
}

FoldPlan plan_scan(FoldSpace space, std::span<const Operand> operands, size_t total_size,
                   const Machine &machine) {
  const size_t leader = largest_input(space, operands);
  simplify(space.kept, space.starts, leader);

  FoldPlan plan{{}, std::move(space)};
  FoldVariant &variant = plan.variant;
  const size_t length = plan.space.folded[0].size;
  const bool across = kept_runs_faster(plan.space, leader);
  variant.scan = true;
  variant.narrow = !machine.cpu && fits_32_bits(plan.space.kept, plan.space.folded);
  variant.steps = steps_for(total_size);
  if (!machine.cpu && !across) {
    plan.team = std::min(std::bit_ceil(divide_up(length, variant.steps)), machine.block);
  }
  variant.teams = plan.team > 1;

  // Spans mean reading the input twice, so lines stay whole while they keep the device busy.
  const size_t threads = element_count(plan.space.kept) * plan.team;
  const size_t fewest = divide_up(64, plan.team * variant.steps);
  if (machine.cpu) {
    // Short spans keep a cache line in use for the lines that share it.
    const size_t batches = across ? fewest : cpu_fold_piece / variant.steps;
    cut_into_spans(plan, 1, batches, batches, machine);
  } else if (machine.blocks_can_wait && threads == machine.block && plan.team == machine.block &&
             machine.block >= look_back_group &&
             length > batches_worth_a_launch * plan.team * variant.steps) {
    variant.chained = true;
    // A span waits once for those before it, so it is as long as shared memory allows.
    const size_t doubled = 2 * variant.steps;
    if (length > batches_worth_a_launch * plan.team * doubled &&
        (doubled + 5) * total_size * machine.block <= machine.shared_bytes)
      variant.steps = doubled;
    cut_into_spans(plan, 1, 1, 1, machine);
  } else {
    const bool busy = threads >= machine.resident_threads / 8;
    const size_t wanted = busy ? 1 : divide_up(machine.resident_threads * waves, threads);
    cut_into_spans(plan, wanted, fewest, SIZE_MAX, machine);
  }
  plan.space.starts[plan.space.spans_operand()] = -static_cast<int64_t>(plan.results());
  return plan;
}

} // namespace ga::array
