// What the lanes of a warp do together, in a gang that is that warp.
#pragma once

#include "frontend/host/lanes.hpp"

namespace ga::frontend::host {

/// Returns false if the instruction is no such thing.
bool write_warp_operation(Lanes &lanes, Value instruction);

} // namespace ga::frontend::host
