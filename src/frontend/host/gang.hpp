// A kernel as a function that runs a gang of threads at once, and a loop over a block's gangs.
#pragma once

#include "frontend/host/arguments.hpp"
#include "frontend/host/machine.hpp"
#include "frontend/host/strides.hpp"

namespace ga::frontend::host {

struct GangEntry {
  Value function;
  size_t frame_bytes;
};

/// The entry calls a function that is marked for inlining.
GangEntry gang_entry(Code &code, const Machine &machine, const GangAnalysis &analysis,
                     const Arguments &arguments);

} // namespace ga::frontend::host
