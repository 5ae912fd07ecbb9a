// Whether the two arrays of a collective fit each other, and the order that they travel in.
#pragma once

#include "array/layout.hpp"

namespace ga::collectives {

/// The order in which `whole` is `parts` arrays like `part`, one after another. Nothing if it is so
/// in neither. Where both would do, the one that the arrays lie in.
std::optional<array::Order> shared_order(const array::Layout &whole, const array::Layout &part,
                                         size_t parts);

/// The shape without its axes of size 1.
array::Sizes squeezed(array::Sizes shape);

} // namespace ga::collectives
