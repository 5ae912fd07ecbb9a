// Which loops may go round until another thread has done something.
#pragma once

#include "frontend/flow_graph.hpp"
#include "frontend/host/code.hpp"

namespace ga::frontend::host {

struct WaitRules {
  /// Variables are in registers, so a value can be followed to the branches that it decides.
  bool follows_values;
  bool calls_may_poll;
};

/// Whether it has anything that may show what another thread has just done.
bool may_poll(Value function);

/// What the loop's one exit compares with a counter that moves on in every round, or null.
Value bound_of_loop(const FlowGraph &graph, int header);

/// The edges that go back in such loops.
std::vector<std::pair<int, int>> spins_of(const FlowGraph &graph, const WaitRules &rules);

} // namespace ga::frontend::host
