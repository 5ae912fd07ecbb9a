// Whether the two arrays of a collective fit each other, and the order that they travel in.
#pragma once

#include "array/ops/layout.hpp"

namespace ga::collectives {

/// The order in which `whole` is `parts` arrays like `part`, one after another: C's if they lie
/// along its first axis, and Fortran's if along its last. It is `preferred` where the shapes fit
/// both ways, and nothing where they fit neither.
std::optional<array::Order> shared_order(const array::Layout &whole, const array::Layout &part,
                                         size_t parts, array::Order preferred);

} // namespace ga::collectives
