/// Times one kernel, for one size, in many launch shapes.
#pragma once

#include "peers/driver.hpp"

#include <array>

namespace bench {

using Extent = std::array<size_t, 3>;

struct Shape {
  unsigned int nd = 1;
  Extent grid{}, block{};
  bool operator==(const Shape &) const = default;
};

struct TimedShape {
  Shape shape;
  double seconds = 0;
};

struct Sweep {
  std::vector<TimedShape> all;
  // These three come from a last race of their own, as the least of many noisy times is too low.
  TimedShape chosen; ///< By GpuKernel_sched().
  TimedShape rival;  ///< By a rule of thumb.
  TimedShape best;
};

size_t kernel_attribute(Kernel &kernel, gpukernel_attribute attribute);
size_t resident_blocks(Kernel &kernel, size_t block);

/// `kernel` has its arguments set. Only one that `loops` gets grids that do not cover n. The
/// rival is the largest block that keeps the most threads resident, in one wave.
Sweep sweep_shapes(const Device &device, Driver &driver, Kernel &kernel, size_t n, bool loops);

/// The same in two or three dimensions, for blocks whose sizes are powers of two, from 64 and 128
/// threads up. The rival is 16 x 16, or 8 x 8 x 8.
Sweep sweep_blocks(const Device &device, Driver &driver, Kernel &kernel, unsigned int nd,
                   const Extent &n);

} // namespace bench
