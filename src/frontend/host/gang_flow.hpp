// A kernel's branches and loops, as a gang follows them.
#pragma once

#include "frontend/host/lanes.hpp"

namespace ga::frontend::host {

/// Writes the blocks in the graph's order, each to run if any lane has come to it. Lanes that have
/// parted wait at the block where they will join, and those that leave a loop wait after it.
///
/// The function must be as the passes loop-simplify, lcssa and lowerswitch leave it. `lanes.active`
/// has the lanes that enter it. `write` gets each instruction but the phis and the branches.
void write_flow(Lanes &lanes, const std::function<void(Value instruction)> &write);

} // namespace ga::frontend::host
