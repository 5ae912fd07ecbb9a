#include "core/launch/cooperative.hpp"

#include "core/rounding.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace ga {
namespace {

/// Powers of two in the sizes that are free, since reductions in shared memory assume them.
std::vector<Extent> other_blocks(const ga_device_info &device, const KernelFacts &kernel,
                                 const Shape &given, const Extent &chosen) {
  if (kernel.required_block[0] != 0) return {};
  std::vector<Extent> blocks{{1, 1, 1}};
  for (unsigned d = 0; d < given.nd; ++d) {
    const size_t most = given.block[d] ? given.block[d] : device.max_block[d];
    std::vector<Extent> wider;
    for (Extent block : blocks)
      for (block[d] = std::max<size_t>(given.block[d], 1);
           block[d] <= most && block[0] * block[1] * block[2] <= kernel.max_block; block[d] *= 2)
        wider.push_back(block);
    blocks = std::move(wider);
  }
  const auto doublings_away = [&](const Extent &block) {
    size_t doublings = 0;
    for (unsigned d = 0; d < given.nd; ++d)
      doublings += std::bit_width(std::max(block[d] / chosen[d], chosen[d] / block[d]));
    return doublings;
  };
  std::ranges::stable_sort(blocks, {}, doublings_away);
  return blocks;
}

/// Cuts the sizes of the grid that were not given, the slowest dimensions first.
void shrink_grid(const KernelFacts &kernel, const Shape &given, size_t room, Shape &shape) {
  for (unsigned d = shape.nd; d-- > 0 && shape.blocks() > room;) {
    if (given.grid[d] != 0) continue;
    const size_t clusters = room / (shape.blocks() / shape.grid[d]) / kernel.cluster[d];
    shape.grid[d] = std::max<size_t>(clusters, 1) * kernel.cluster[d];
  }
}

} // namespace

std::optional<Shape> resident_shape(const ga_device_info &device, const KernelFacts &kernel,
                                    const Extent &n, const Shape &given, const Shape &chosen,
                                    const Room &room) {
  const auto cover = [&](const Shape &shape, unsigned d) {
    return divide_up(std::max<size_t>(n[d], 1), shape.block[d]);
  };
  const auto fitted = [&](Shape shape) -> std::optional<Shape> {
    const size_t blocks = room(shape.block_threads());
    // Each size is bounded first, lest their product wrap.
    for (unsigned d = 0; d < shape.nd; ++d)
      if (shape.grid[d] > blocks && !kernel.loops) return std::nullopt;
    if (kernel.loops) shrink_grid(kernel, given, blocks, shape);
    return shape.blocks() <= blocks ? std::optional(shape) : std::nullopt;
  };
  if (const auto shape = fitted(chosen)) return shape;
  for (const Extent &block : other_blocks(device, kernel, given, chosen.block)) {
    Shape other{chosen.nd, chosen.grid, block};
    bool falls_short = false;
    for (unsigned d = 0; d < other.nd && !kernel.loops; ++d) {
      if (given.grid[d] == 0) other.grid[d] = kernel.grid_size(d, cover(other, d));
      falls_short |= other.grid[d] < cover(other, d) && chosen.grid[d] >= cover(chosen, d);
    }
    if (const auto shape = falls_short ? std::nullopt : fitted(other)) return shape;
  }
  return std::nullopt;
}

} // namespace ga
