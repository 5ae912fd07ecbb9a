// Strides that are known only at run time cost a GPU instructions, and keep a CPU from vectorising.
// So a source with views is built a second time, for launches whose views are all compact.
#pragma once

#include "core/compile/binary.hpp"
#include "core/compile/unit.hpp"

#include <span>

namespace ga {

/// The units of the second build, or none if no kernel of the first would gain by it.
std::vector<Unit> with_compact_views(const Binary &first, std::span<const Unit> units);

/// Keeps the image of the second build, for each kernel that is launched alike in both.
void adopt_compact_build(Binary &first, Binary second);

} // namespace ga
