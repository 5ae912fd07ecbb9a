// Follows a graph's steps without running them, and cuts the work into kernels.
#pragma once

#include "array/expr/schedule.hpp"

namespace ga::array {

/// Refuses shapes that a step cannot take. The schedule points into the graph.
Schedule cut(const ExprGraph &graph, const Circumstances &run);

} // namespace ga::array
