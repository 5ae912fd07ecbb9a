// Checks of a launch's shape against the limits of its kernel and device.
#pragma once

#include "core/error.hpp"
#include "core/launch/scheduler.hpp"

namespace ga {

/// Copies `nd` sizes of each list, and refuses any number of dimensions but 1 to 3.
inline Shape make_shape(const char *kernel, unsigned nd, const size_t *grid, const size_t *block) {
  if (nd < 1 || nd > 3)
    fail(GA_VALUE_ERROR, "{}: a launch has 1 to 3 dimensions; got {}", kernel, nd);
  if (!grid || !block) fail(GA_VALUE_ERROR, "{}: {} is NULL", kernel, grid ? "ls" : "gs");
  const auto extent = [nd](const size_t *sizes) {
    return Extent{sizes[0], nd > 1 ? sizes[1] : 1, nd > 2 ? sizes[2] : 1};
  };
  return {nd, extent(grid), extent(block)};
}

void check_block(const char *kernel, const ga_device_info &device, size_t max_threads,
                 const Extent &required, const Extent &block);

void check_grid(const KernelFacts &kernel, const ga_device_info &device, const Shape &shape);

void check_shared_memory(const char *kernel, const ga_device_info &device,
                         const ga_function_info &attributes, size_t dynamic);

} // namespace ga
