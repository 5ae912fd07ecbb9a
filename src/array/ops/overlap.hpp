// Whether elements share bytes. Offsets count from one origin, and layouts are not empty.
#pragma once

#include "array/ops/layout.hpp"

namespace ga::array {

/// False only if the two have no byte in common.
bool may_overlap(const Layout &a, const Layout &b);

/// False only if no two elements have a byte in common.
bool may_overlap_itself(const Layout &layout);

/// Whether each element of `a` is the very bytes of the element of `b` with the same index.
bool coincide(const Layout &a, const Layout &b);

} // namespace ga::array
