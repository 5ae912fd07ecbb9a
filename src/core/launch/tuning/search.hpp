// Which shapes to measure, and in what order: a pure function of limits and of the times so far.
#pragma once

#include "core/launch/cooperative.hpp"

namespace ga {

struct SearchSpace {
  Extent n;
  Shape given; ///< Its zeros may vary.
  Shape start;
  bool loops = false;
  size_t multiprocessors = 1;
  Residency residency;
  Extent max_grid;
  Extent max_block;
  size_t min_block_threads = 1;
  size_t max_block_threads = 1;
  size_t max_blocks = SIZE_MAX;
  size_t max_threads = SIZE_MAX; ///< In the whole grid.
  Extent cluster{1, 1, 1};
  Room room{}; ///< Only for a cooperative launch.
};

/// The seconds of a launch, or infinity. It may be asked for a shape again.
using ShapeTime = std::function<double(const Shape &)>;

/// Walks out from the best shape so far, along one line at a time, until the times climb. Blocks
/// are only doubled and halved, since reductions in shared memory assume a power of two.
void search_shapes(const SearchSpace &space, const ShapeTime &time);

} // namespace ga
