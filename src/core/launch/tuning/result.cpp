#include "core/launch/tuning/result.hpp"

#include "core/rounding.hpp"

#include <algorithm>
#include <bit>

namespace ga {

ProblemClass ProblemClass::of(const Extent &n, const Shape &given, size_t shared) {
  ProblemClass problem{given.nd, {}, shared, given.grid, given.block};
  for (unsigned d = 0; d < given.nd; ++d)
    problem.size[d] = std::bit_width(std::max<size_t>(n[d], 1) - 1);
  return problem;
}

TunedShape TunedShape::of(const ProblemClass &problem, const Extent &n, const Shape &best) {
  TunedShape tuned{problem, {}, best.block};
  for (unsigned d = 0; d < best.nd; ++d)
    if (best.grid[d] < divide_up(n[d], best.block[d])) tuned.max_grid[d] = best.grid[d];
  return tuned;
}

std::optional<Shape> TunedShape::fit(const ga_device_info &device, const KernelFacts &kernel,
                                     const Extent &n) const {
  Shape shape{static_cast<unsigned>(problem.nd), problem.grid, block};
  for (unsigned d = 0; d < block.size(); ++d)
    if (block[d] == 0 || block[d] > (d < shape.nd ? device.max_block[d] : 1) ||
        (problem.block[d] != 0 && problem.block[d] != block[d]))
      return std::nullopt;
  // A newer compiler may have lowered the kernel's limit.
  if (shape.block_threads() > kernel.max_block) return std::nullopt;
  for (unsigned d = 0; d < shape.nd; ++d) {
    const size_t cover = divide_up(std::max<size_t>(n[d], 1), block[d]);
    if (shape.grid[d] == 0)
      shape.grid[d] = kernel.grid_size(d, std::min(cover, max_grid[d] ? max_grid[d] : cover));
    if (shape.grid[d] > device.max_grid[d] || (shape.grid[d] < cover && !kernel.loops))
      return std::nullopt;
  }
  return shape;
}

} // namespace ga
