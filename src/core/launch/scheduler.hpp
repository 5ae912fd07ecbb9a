// The choice of grid and block: pure functions of the facts of a kernel and a device.
#pragma once

#include "core/rounding.hpp"

#include <gpuarray/backend.h>

#include <algorithm>
#include <array>
#include <functional>

namespace ga {

using Extent = std::array<size_t, 3>;

struct Shape {
  unsigned nd = 1;
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};

  // Without the two calls of memcmp that the default makes.
  bool operator==(const Shape &other) const {
    size_t difference = nd ^ other.nd;
    for (size_t d = 0; d < 3; ++d)
      difference |= (grid[d] ^ other.grid[d]) | (block[d] ^ other.block[d]);
    return difference == 0;
  }
  size_t block_threads() const { return block[0] * block[1] * block[2]; }
  size_t blocks() const { return grid[0] * grid[1] * grid[2]; }
};

/// Resident blocks per multiprocessor, for a number of threads per block.
using Residency = std::function<size_t(size_t block)>;

/// What a kernel's source and its flags say.
struct KernelTraits {
  const char *name = "";
  Extent required_block{};
  bool loops = false;
  int merging = GA_MERGES_NOTHING;
  ga_traffic traffic{};
};

/// All that the scheduler knows of a kernel, with a given need of dynamic shared memory.
struct KernelFacts : KernelTraits {
  struct Candidate {
    size_t block;
    size_t resident_blocks;
  };

  size_t max_block = 0; ///< The most threads that can be launched.
  size_t multiple = 1;
  bool uses_shared_memory = false;
  std::array<Candidate, 16> candidates{}; ///< Smallest first.
  size_t candidate_count = 0;
  size_t most_resident_threads = 0;
  std::array<Extent, 2>
      warps{};             ///< How a warp best lies in a block of two dimensions, and of three.
  Extent cluster{1, 1, 1}; ///< A grid is a whole number of these,
  Extent max_grid{};       ///< and so is this limit.

  bool has_clusters() const { return (cluster[0] | cluster[1] | cluster[2]) != 1; }
  /// The least size in dimension `d` that has this many blocks, or else the largest.
  size_t grid_size(unsigned d, size_t blocks) const {
    blocks = std::min(blocks, max_grid[d]);
    return cluster[d] == 1 ? blocks : round_up(blocks, cluster[d]);
  }
};

/// Dynamic shared memory, which may grow with the block.
struct SharedNeed {
  size_t fixed = 0;
  size_t per_thread = 0;

  size_t bytes(size_t block) const { return fixed + per_thread * block; }
  bool operator==(const SharedNeed &) const = default;
};

/// Fails if not even one thread fits.
KernelFacts kernel_facts(const ga_device_info &device, const KernelTraits &traits,
                         const ga_function_info &kernel, SharedNeed shared,
                         const Residency &residency);

/// Fills the zeros among the first `nd` entries of the grid and the block, and keeps the rest.
Shape schedule(const ga_device_info &device, const KernelFacts &kernel, const Extent &n,
               Shape shape);

} // namespace ga
