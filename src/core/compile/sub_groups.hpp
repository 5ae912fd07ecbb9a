// Tries whether an OpenCL device's sub-groups behave as CUDA's warps do. Drivers offer the same
// extensions, and differ where only some of a block's threads make a call.
#pragma once

#include "core/compile/target.hpp"

namespace ga {

/// For blocks whose rows are whole warps, or that have one row. Builds and runs a kernel.
bool sub_groups_are_warps(const Target &target);

} // namespace ga
