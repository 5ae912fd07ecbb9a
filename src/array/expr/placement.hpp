// The layout that each value of a graph would have, if its steps ran one at a time.
#pragma once

#include "array/expr/graph.hpp"

namespace ga::array {

struct Placement {
  NodeId owner; ///< The node that made the array of which this is a view, or the node itself.
  Layout layout;
};

/// For the first `count` nodes. `inputs` has a layout for each input, and a number's has no axes.
/// Refuses shapes that a step cannot take.
std::vector<Placement> placements(const ExprGraph &graph, std::span<const Layout> inputs,
                                  size_t count);

} // namespace ga::array
