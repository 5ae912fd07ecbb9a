#include "array/codegen/elementwise_plan.hpp"

#include <algorithm>
#include <cstdlib>

namespace ga::array {
namespace {

constexpr size_t shortest_tile_side = 8;
constexpr size_t sector_bytes = 32;
constexpr size_t strided_steps = 4;
constexpr size_t stencil_steps = 4;
constexpr int64_t stencil_reach = 4;
/// Enough work to hide what a CPU's driver spends on each block.
constexpr size_t cpu_piece = 16384;
constexpr size_t cpu_tile_width = 32;

/// Where all outputs stay on one element, the last value wins, as in NumPy.
void keep_last_writes(Axes &axes, Starts &starts, std::span<const Operand> operands) {
  if (std::ranges::none_of(operands, &Operand::writes)) return;
  for (Axis &axis : axes) {
    bool moves = false;
    for (size_t k = 0; k < operands.size(); ++k)
      moves |= operands[k].writes && axis.strides[k] != 0;
    if (moves) continue;
    for (size_t k = 0; k < operands.size(); ++k) {
      starts[k] += axis.strides[k] * static_cast<int64_t>(axis.size - 1);
    }
    axis.parts = axis.size = 1;
  }
}

bool runs_faster(const Axis &axis, const Axis &than, size_t operand) {
  return axis.strides[operand] != 0 &&
         std::abs(axis.strides[operand]) < std::abs(than.strides[operand]);
}

bool can_be_transposed(const Operand &operand) { return operand.reads && !operand.writes; }

/// If an input runs fastest along another axis than the first, makes that axis the second.
bool bring_up_crossing_axis(Axes &axes, std::span<const Operand> operands) {
  if (axes[0].size < shortest_tile_side) return false;
  for (size_t k = 0; k < operands.size(); ++k) {
    if (!can_be_transposed(operands[k])) continue;
    auto fastest = axes.begin();
    for (auto axis = fastest + 1; axis != axes.end(); ++axis) {
      if (axis->size >= shortest_tile_side && runs_faster(*axis, *fastest, k)) fastest = axis;
    }
    if (fastest == axes.begin()) continue;
    std::rotate(axes.begin() + 1, fastest, fastest + 1);
    return true;
  }
  return false;
}

void cut(ElementwisePlan &plan, size_t width, size_t height) {
  plan.piece_width = width;
  plan.piece_height = height;
  plan.axes[0].parts =
      divide_up(plan.axes[0].size + std::max<size_t>(plan.variant.skew, 1) - 1, width);
  plan.axes[1].parts = divide_up(plan.axes[1].size, height);
  plan.threads = part_count(plan.axes) * plan.block;
}

void plan_looped(ElementwisePlan &plan, bool crossed, size_t piece) {
  plan.variant = {Method::looped, false, false, 1, 1, 1, {}};
  plan.block = 1;
  pad(plan.axes, 4);
  const size_t width =
      std::min(plan.axes[0].size, crossed ? std::min(cpu_tile_width, piece) : piece);
  cut(plan, width, piece / width);
}

size_t skew_for(const ElementwisePlan &plan, const Operand &output, size_t side) {
  const Axis &row = plan.axes[0];
  const size_t sector = sector_bytes / output.itemsize;
  const bool can_move = sector * output.itemsize == sector_bytes && row.strides[0] == 1 &&
                        sector <= side / 4 && row.size >= 4 * side;
  return can_move && !is_aligned(output, 0, sector, plan.starts, row, {&plan.axes}) ? sector : 0;
}

bool plan_tiled(ElementwisePlan &plan, std::span<const Operand> operands, const Machine &machine) {
  std::vector<Route> routes(operands.size(), Route::each);
  size_t transposed_bytes = 0;
  size_t loaded_bytes = 0;
  for (size_t k = 0; k < operands.size(); ++k) {
    if (operands[k].reads) loaded_bytes += std::max<size_t>(operands[k].itemsize, 4);
    if (!can_be_transposed(operands[k]) || !runs_faster(plan.axes[1], plan.axes[0], k)) continue;
    routes[k] = Route::transposed;
    transposed_bytes += operands[k].itemsize;
  }
  // A thread holds all that it loads in registers, and several blocks should fit at once.
  constexpr size_t register_bytes = 192;
  const size_t shared_bytes = std::min<size_t>(machine.shared_bytes, 38 << 10);
  const size_t shorter = std::min(plan.axes[0].size, plan.axes[1].size);
  for (const size_t side : {64U, 32U, 16U}) {
    const size_t steps = side * side / machine.block;
    if (side > machine.block || (side > 16 && side > shorter + shorter / 2)) continue;
    if (steps * loaded_bytes > register_bytes) continue;
    const size_t skew = skew_for(plan, operands[0], side);
    if ((side + skew) * (side + 1) * transposed_bytes > shared_bytes) continue;
    plan.variant = {Method::tiled, plan.variant.narrow, false, 1, side, steps, std::move(routes)};
    plan.variant.skew = skew;
    plan.block = machine.block;
    cut(plan, side, side);
    return true;
  }
  return false;
}

std::vector<size_t> twins_among(const Axes &axes) {
  std::vector<size_t> twins(axes[0].strides.size());
  for (size_t k = 0; k < twins.size(); ++k) {
    const auto differs = [&](const Axis &axis) {
      return axis.strides[twins[k]] != axis.strides[k];
    };
    while (std::ranges::any_of(axes, differs)) ++twins[k];
  }
  return twins;
}

/// Whether operand `k` reads the array that an earlier one does, with the same strides.
bool is_shifted_view(std::span<const Operand> operands, std::span<const size_t> twins, size_t k,
                     size_t earlier) {
  return operands[k].buffer && operands[k].buffer == operands[earlier].buffer &&
         !operands[k].writes && !operands[earlier].writes && twins[k] == twins[earlier];
}

Neighbour neighbour_of(const ElementwisePlan &plan, std::span<const Operand> operands, size_t k) {
  const int64_t step = plan.axes.back().strides[k];
  for (size_t anchor = 0; anchor < k; ++anchor) {
    if (plan.variant.neighbours[anchor].anchor != anchor ||
        !is_shifted_view(operands, plan.variant.twins, k, anchor))
      continue;
    for (const int64_t ahead : {0, 1, -1, 2, -2}) {
      const int64_t across = plan.starts[k] - plan.starts[anchor] - ahead * step;
      if (std::abs(across) <= stencil_reach) return {anchor, across, ahead};
    }
  }
  return {k};
}

/// Shifted packs of several views cost more than single loads, which mostly find the cache.
bool plan_stencil(ElementwisePlan &plan, std::span<const Operand> operands,
                  const Machine &machine) {
  if (operands.size() < 4 || !operands[0].buffer) return false;
  Axes &axes = plan.axes;
  const std::vector<size_t> twins = twins_among(axes);
  size_t views = 0;
  for (size_t k = 0; k < operands.size(); ++k) {
    bool repeats = false;
    for (size_t earlier = 0; earlier < k; ++earlier)
      repeats |= is_shifted_view(operands, twins, k, earlier);
    if (repeats && operands[k].itemsize >= 4) ++views;
  }
  if (views < 2) return false;

  plan.variant.twins = twins;
  const size_t steps = plan.variant.steps = stencil_steps;
  const auto along = std::find_if(axes.rbegin(), axes.rend() - 1,
                                  [&](const Axis &axis) { return axis.size >= 4 * steps; });
  if (along == axes.rend() - 1) {
    plan.threads = divide_up(part_count(axes), steps);
    return true;
  }
  std::rotate(axes.rbegin(), along, along + 1);
  axes.back().parts = divide_up(axes.back().size, steps);
  plan.variant.method = Method::stencil;
  for (size_t k = 0; k < operands.size(); ++k)
    plan.variant.neighbours.push_back(neighbour_of(plan, operands, k));
  plan.threads = part_count(axes);
  // A large block spans rows, whose threads then share the cache.
  plan.block = std::min(2 * machine.block, machine.largest_block);
  return true;
}

bool plan_wide(ElementwisePlan &plan, std::span<const Operand> operands) {
  Axis &row = plan.axes[0];
  const size_t width = widest_pack(operands, true);
  if (width == 0 || row.strides[0] != 1) return false;
  bool ragged = false;
  for (size_t k = 0; k < operands.size(); ++k) {
    if (std::abs(row.strides[k]) > 1) return false;
    ragged |=
        row.strides[k] == 1 && !is_aligned(operands[k], k, width, plan.starts, row, {&plan.axes});
  }
  const bool has_ends = ragged || (plan.axes.size() > 1 && row.size % width != 0);
  if (has_ends && row.size < shortest_ragged_row * width) return false;

  std::vector<Route> routes(operands.size(), Route::each);
  for (size_t k = 0; k < operands.size(); ++k) {
    if (row.strides[k] == 1 && (!ragged || k == 0)) {
      routes[k] = Route::whole;
    } else if (!operands[k].writes && row.strides[k] == 0) {
      routes[k] = Route::same;
    } else if (!operands[k].writes && row.strides[k] == 1 &&
               operands[k].itemsize * width == pack_bytes) {
      routes[k] = Route::shifted;
    }
  }
  plan.variant = {Method::wide, plan.variant.narrow, ragged, 1, width, 1, std::move(routes)};
  row.parts = divide_up(row.size + (ragged ? width - 1 : 0), width);
  plan.threads = part_count(plan.axes);
  return true;
}

} // namespace

PackedArguments ElementwisePlan::words(std::span<const Operand> operands) const {
  PackedArguments words = start_words(starts, operands);
  for (const size_t word : {part_count(axes), piece_width, piece_height}) {
    words.push_back(static_cast<int64_t>(word));
  }
  append(words, axes);
  return words;
}

ElementwisePlan plan_elementwise(Axes axes, Starts starts, std::span<const Operand> operands,
                                 const Machine &machine) {
  keep_last_writes(axes, starts, operands);
  simplify(axes, starts, 0);
  const bool crossed = bring_up_crossing_axis(axes, operands);
  ElementwisePlan plan{{}, std::move(starts), std::move(axes)};
  plan.variant.narrow = fits_32_bits(plan.axes);

  if (machine.cpu) {
    plan_looped(plan, crossed, machine.thread_share(cpu_piece));
  } else if (!(crossed && plan_tiled(plan, operands, machine)) &&
             !plan_stencil(plan, operands, machine) && !plan_wide(plan, operands)) {
    plan.variant.steps = strided_steps;
    plan.threads = divide_up(part_count(plan.axes), plan.variant.steps);
  }
  if (plan.variant.method != Method::stencil) pad(plan.axes, 1);
  plan.variant.rank = plan.axes.size();
  return plan;
}

} // namespace ga::array
