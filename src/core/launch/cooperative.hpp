// Shapes for a launch whose blocks must all be resident together.
#pragma once

#include "core/launch/scheduler.hpp"

#include <optional>

namespace ga {

/// The blocks that the whole device holds at once, for a number of threads per block.
using Room = std::function<size_t(size_t block)>;

/// The shape nearest to `chosen` that fits and keeps the sizes that were `given`. It covers `n`,
/// unless the kernel loops or `chosen` does not either.
std::optional<Shape> resident_shape(const ga_device_info &device, const KernelFacts &kernel,
                                    const Extent &n, const Shape &given, const Shape &chosen,
                                    const Room &room);

} // namespace ga
