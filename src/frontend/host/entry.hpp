// The functions that the plugin calls, and how a kernel finds its place in the launch.
#pragma once

#include "backends/host_image.hpp"
#include "frontend/host/arguments.hpp"

namespace ga::frontend::host {

/// It is an ImageKernel's `run`, with no code yet.
Value new_entry(Code &code, Value kernel, const Arguments &arguments);
Value thread_entry(Code &code, Value kernel, const Arguments &arguments);

struct LoopEntry {
  Value function;
  Values thread_idx; ///< The counters of its loops.
};
LoopEntry loop_entry(Code &code, Value kernel, const Arguments &arguments);

/// Reads the indices, the sizes and the shared memory from a host_image::Block. With no `block` it
/// asks the plugin for that, and with no `thread_idx` it reads that there too.
void bind_to_block(Code &code, Value function, Value block, const Values &thread_idx = {});

/// Adds the ImageKernel, with `entry` for its `run`.
void export_kernel(Code &code, const std::string &symbol, Value entry,
                   const host_image::ImageKernel &facts);

} // namespace ga::frontend::host
