// Checks of a launch's shape against the limits of its kernel and device.
#pragma once

#include "core/launch/scheduler.hpp"

namespace ga {

/// Copies `nd` sizes of each list, and refuses any number of dimensions but 1 to 3.
Shape make_shape(const char *kernel, unsigned nd, const size_t *grid, const size_t *block);

void check_block(const char *kernel, const ga_device_info &device, size_t max_threads,
                 const Extent &required, const Extent &block);

void check_grid(const char *kernel, const ga_device_info &device, const Shape &shape);

void check_shared_memory(const char *kernel, const ga_device_info &device,
                         const ga_function_info &attributes, size_t dynamic);

} // namespace ga
