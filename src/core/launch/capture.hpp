// Launches on a stream whose work another library is capturing into a graph of its own.
#pragma once

#include "core/compile/module.hpp"
#include "core/launch/arguments.hpp"

namespace ga {

/// Does for all replays what a Submission does for one launch. The library cannot see a replay, so
/// the graph keeps the module and the library's buffers, which are ordered with every stream for as
/// long. Comes before the launch, without the context's lock.
void prepare_capture(Stream &stream, const gpuorder &order, Module &module,
                     const Arguments &arguments);

} // namespace ga
