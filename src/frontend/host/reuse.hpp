// Shared memory that a kernel reads after a barrier and writes again before the next.
#pragma once

#include "frontend/flow_graph.hpp"
#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// In `__syncthreads(); m = s[0]; v = warp_sum(v); s[warp] = v;` a GPU's warps have all read before
/// one writes, though nothing says so. Here they take turns, so this adds the barrier.
/// The kernel must not spin, since what it spins for might come after that.
void separate_reads_from_reuse(Code &code, const FlowGraph &graph);

} // namespace ga::frontend::host
