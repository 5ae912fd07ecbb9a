#include "core/launch/shape.hpp"

#include "core/device/assumptions.hpp"

namespace ga {
namespace {

void check_whole_clusters(const KernelFacts &kernel, const Shape &shape) {
  const Extent &cluster = kernel.cluster;
  for (unsigned d = 0; d < 3; ++d)
    if (shape.grid[d] % cluster[d] != 0)
      fail(GA_VALUE_ERROR,
           "{}: the kernel runs in clusters of {} x {} x {} blocks, and a grid of {} x {} x {} "
           "blocks is no whole number of them{}",
           kernel.name, cluster[0], cluster[1], cluster[2], shape.grid[0], shape.grid[1],
           shape.grid[2], d < shape.nd ? "" : "; the launch needs more dimensions");
}

} // namespace

void check_block(const char *kernel, const ga_device_info &device, size_t max_threads,
                 const Extent &required, const Extent &block) {
  if (required[0] != 0 && block != required)
    fail(GA_VALUE_ERROR,
         "{}: the kernel requires a block of {} x {} x {} threads; got {} x {} x {}", kernel,
         required[0], required[1], required[2], block[0], block[1], block[2]);
  size_t threads = 1;
  bool overflows = false;
  for (const size_t size : block) overflows |= __builtin_mul_overflow(threads, size, &threads);
  if (overflows || threads > max_threads)
    fail(GA_VALUE_ERROR,
         "{}: a block of {} threads ({} x {} x {}) is over the kernel's limit of {}", kernel,
         overflows ? SIZE_MAX : threads, block[0], block[1], block[2], max_threads);
  for (unsigned d = 0; d < 3; ++d)
    if (block[d] == 0 || block[d] > device.max_block[d])
      fail(GA_VALUE_ERROR,
           "{}: the block has {} threads in dimension {}, and the device allows 1 to {}", kernel,
           block[d], d, device.max_block[d]);
}

void check_grid(const KernelFacts &kernel, const ga_device_info &device, const Shape &shape) {
  size_t threads = shape.block_threads();
  for (unsigned d = 0; d < shape.nd; ++d) {
    if (shape.grid[d] == 0 || shape.grid[d] > device.max_grid[d])
      fail(GA_VALUE_ERROR,
           "{}: the grid has {} blocks in dimension {}, and the device allows 1 to {}", kernel.name,
           shape.grid[d], d, device.max_grid[d]);
    if (__builtin_mul_overflow(threads, shape.grid[d], &threads))
      fail(GA_VALUE_ERROR,
           "{}: a grid of {} x {} x {} blocks has more threads than the limit of {}", kernel.name,
           shape.grid[0], shape.grid[1], shape.grid[2], SIZE_MAX);
  }
  if (kernel.has_clusters()) check_whole_clusters(kernel, shape);
}

void check_shared_memory(const char *kernel, const ga_device_info &device,
                         const ga_function_info &attributes, size_t dynamic) {
  const size_t fixed = static_shared_bytes(attributes);
  if (fixed > device.shared_per_block || dynamic > device.shared_per_block - fixed)
    fail(GA_VALUE_ERROR,
         "{}: a block needs {} bytes of shared memory ({} static and {} dynamic), and the device's "
         "limit is {}",
         kernel, dynamic > SIZE_MAX - fixed ? SIZE_MAX : fixed + dynamic, fixed, dynamic,
         device.shared_per_block);
}

} // namespace ga
