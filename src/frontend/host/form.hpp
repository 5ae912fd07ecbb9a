// Whether gangs can run a kernel, and whether that pays.
#pragma once

#include "frontend/host/strides.hpp"

namespace ga::frontend::host {

/// It tells the optimiser something, and does nothing.
bool is_hint(Value instruction);

/// Whether each lane's values fit in vectors.
bool can_widen(const GangAnalysis &analysis);

/// Against a plain loop over the threads, which is better where each has its own stretch of memory.
bool gangs_are_faster(const Code &code, const GangAnalysis &analysis);

/// As many scattered accesses as compile quickly, from the innermost loops outwards.
std::unordered_set<Value> accesses_to_unroll(const Code &code, const GangAnalysis &analysis);

} // namespace ga::frontend::host
