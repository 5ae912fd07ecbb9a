#include "core/launch/tuning/safe_space.hpp"

#include "core/launch/attributes.hpp"
#include "core/rounding.hpp"
#include "core/types.hpp"

#include <algorithm>

namespace ga {
namespace {

/// A flag for each block or thread may be zero in every shape, and so seem not to depend on it.
/// Unless the output is seen to hold a result for each element, their number does not grow.
void bound_by_output(SearchSpace &space, const Outputs::Unmarked &output) {
  const Shape &start = space.start;
  const size_t known_size = type_of(output.typecode).size;
  const size_t most = output.size / std::max<size_t>(known_size, 1);
  const size_t fewest = known_size ? most : output.size / sizeof(double);
  const size_t threads = start.blocks() * start.block_threads();
  if (output.is_changed && fewest / space.n[0] / space.n[1] >= space.n[2]) return;
  if (most >= start.blocks()) space.max_blocks = start.blocks();
  if (most >= threads) space.max_threads = threads;
}

/// No margin can follow a variable, so what one may be sized by does not grow. An array that is
/// written may have an element for each warp or row; one that is only read does less harm.
void bound_by_variable(SearchSpace &space, size_t bytes, bool is_written, bool bounds_block) {
  const Shape &start = space.start;
  const auto may_size = [&](size_t count) {
    return bytes >= count || (is_written && bytes > sizeof(uint64_t));
  };
  if (may_size(start.blocks())) {
    space.max_blocks = start.blocks();
    space.max_grid = start.grid;
  }
  if (may_size(start.blocks() * start.block_threads()))
    space.max_threads = start.blocks() * start.block_threads();
  if (bounds_block && may_size(start.block_threads())) space.max_block = start.block;
}

} // namespace

size_t growth(const Shape &from, const Shape &to) {
  size_t most = 1;
  const auto note = [&](size_t before, size_t after) {
    most = std::max(most, divide_up(after, std::max<size_t>(before, 1)));
  };
  for (size_t d = 0; d < from.grid.size(); ++d) {
    note(from.grid[d], to.grid[d]);
    note(from.block[d], to.block[d]);
    note(from.grid[d] * from.block[d], to.grid[d] * to.block[d]);
  }
  note(from.blocks(), to.blocks());
  note(from.block_threads(), to.block_threads());
  note(from.blocks() * from.block_threads(), to.blocks() * to.block_threads());
  return most;
}

SearchSpace safe_space(const Kernel &kernel, const Extent &n, const Launch &given,
                       const Shape &start, const Outputs &outputs, Reach reach, size_t max_block) {
  const ga_device_info &device = kernel.context().info();
  const KernelFacts &facts = kernel.facts();
  SearchSpace space{n,
                    given.shape,
                    start,
                    facts.loops,
                    std::max<size_t>(device.multiprocessors, 1),
                    [attributes = KernelAttributes(kernel.entry()), given](size_t block) {
                      return attributes.occupancy(block, given.shared).blocks;
                    },
                    facts.max_grid,
                    std::to_array(device.max_block),
                    std::min(facts.multiple, start.block_threads()),
                    std::min(facts.max_block, max_block ? max_block : SIZE_MAX)};
  space.cluster = facts.cluster;
  if (given.is_cooperative)
    space.room = [&kernel, given](size_t block) {
      return kernel.resident_blocks(block, given.shared);
    };
  if (facts.required_block[0] != 0) space.given.block = start.block;
  if (max_block == 0 && (facts.uses_shared_memory || given.shared != 0))
    space.max_block = start.block;
  for (const Outputs::Unmarked &output : outputs.unmarked()) bound_by_output(space, output);
  Module &module = *kernel.entry().module;
  if (reach != Reach::arguments)
    for (const Variable &variable : module.binary()->variables)
      bound_by_variable(space, module.variable(variable.name)->size(),
                        reach != Reach::reads_variables, max_block == 0);
  return space;
}

} // namespace ga
