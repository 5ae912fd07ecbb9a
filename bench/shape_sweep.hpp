/// Times one kernel, for one size, in many launch shapes.
#pragma once

#include "peers/driver.hpp"

namespace bench {

struct Shape {
  size_t grid = 0, block = 0;
  bool operator==(const Shape &) const = default;
};

struct TimedShape {
  Shape shape;
  double seconds = 0;
};

struct Sweep {
  std::vector<TimedShape> all;
  // These three come from a last race of their own, as the least of many noisy times is too low.
  TimedShape chosen;  ///< By GpuKernel_sched().
  TimedShape fullest; ///< The largest block that keeps the most threads resident, in one wave.
  TimedShape best;
};

size_t kernel_attribute(Kernel &kernel, gpukernel_attribute attribute);
size_t resident_blocks(Kernel &kernel, size_t block);

/// `kernel` has its arguments set. Only one that `loops` gets grids that do not cover n.
Sweep sweep_shapes(const Device &device, Driver &driver, Kernel &kernel, size_t n, bool loops);

} // namespace bench
