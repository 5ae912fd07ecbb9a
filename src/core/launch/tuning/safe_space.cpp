#include "core/launch/tuning/safe_space.hpp"

#include "core/launch/attributes.hpp"
#include "core/types.hpp"

#include <algorithm>

namespace ga {
namespace {

/// An output with fewer elements than the problem may have one for each block or each thread.
void bound_by_output(SearchSpace &space, const Outputs::Output &output) {
  const Shape &start = space.start;
  const size_t known_size = type_of(output.typecode).size;
  const size_t size = output.live->size();
  const size_t most = size / std::max<size_t>(known_size, 1);
  const size_t fewest = known_size ? most : size / sizeof(double);
  const size_t threads = start.blocks() * start.block_threads();
  if (fewest / space.n[0] / space.n[1] >= space.n[2]) return;
  if (most >= start.blocks()) space.max_blocks = start.blocks();
  if (most >= threads) space.max_threads = threads;
}

} // namespace

SearchSpace safe_space(const Kernel &kernel, const Extent &n, const Launch &given,
                       const Shape &start, const Outputs &outputs, size_t max_block) {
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
                    std::to_array(device.max_grid),
                    std::to_array(device.max_block),
                    std::min(facts.multiple, start.block_threads()),
                    std::min(facts.max_block, max_block ? max_block : SIZE_MAX)};
  if (facts.required_block[0] != 0) space.given.block = start.block;
  const size_t shared = kernel.entry().function->attributes.shared_bytes + given.shared;
  if (max_block == 0 && shared >= sizeof(uint32_t) * start.block_threads())
    space.max_block = start.block;
  for (const Outputs::Output &output : outputs.all())
    if (!output.is_variable) bound_by_output(space, output);
  return space;
}

} // namespace ga
