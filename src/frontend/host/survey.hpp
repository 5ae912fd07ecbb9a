// How the threads of a function depend on each other, which decides the form that it can take.
#pragma once

#include "frontend/host/code.hpp"
#include "frontend/uniformity.hpp"

namespace ga::frontend::host {

bool is_barrier(Value instruction);
bool has_barrier(Label block);
/// A shuffle, a vote or __syncwarp.
bool is_warp_exchange(Value instruction);
/// Code from before __syncwarp counts on a warp's making volatile accesses and fences together.
bool needs_lockstep(Value instruction);
/// Of a function that has not been inlined.
bool is_real_call(Value instruction);

struct Survey {
  explicit Survey(const FlowGraph &graph);

  bool has_barriers = false;
  bool has_warps = false; ///< The lanes of a warp exchange values, or must be in lockstep.
  bool has_calls = false;
  /// The most instructions that a thread runs, or 0 if that is not known.
  size_t most_steps = 0;
};

/// Whether gangs give a GPU's results. Their lanes that have parted run one group after another, so
/// those that go first cannot wait for the rest.
bool suits_lockstep(const FlowGraph &graph, const Uniformity &uniformity);

} // namespace ga::frontend::host
