#include "core/launch/scheduler.hpp"

#include "core/error.hpp"
#include "core/launch/shape.hpp"
#include "core/rounding.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace ga {
namespace {

using Candidate = KernelFacts::Candidate;

/// A CPU driver compiles a kernel again for each block size, so there the size does not follow n.
constexpr size_t cpu_block = 256;

std::span<const Candidate> candidates_of(const KernelFacts &kernel) {
  return {kernel.candidates.data(), kernel.candidate_count};
}

size_t saturated_product(const Extent &extent) {
  size_t product = 1;
  for (const size_t factor : extent)
    if (__builtin_mul_overflow(product, factor, &product)) return SIZE_MAX;
  return product;
}

/// The threads per block that suit a problem of `n` elements.
size_t block_size(const ga_device_info &device, const KernelFacts &kernel, size_t n) {
  const bool is_cpu = device.kind == GA_KIND_CPU;
  const size_t ideal = is_cpu ? cpu_block : kernel.uses_shared_memory ? 512 : 256;
  size_t best = 0;
  for (const Candidate &candidate : candidates_of(kernel)) {
    if (best != 0 && candidate.block > ideal) break;
    if (is_cpu ||
        candidate.block * candidate.resident_blocks * 8 >= kernel.most_resident_threads * 7)
      best = candidate.block;
  }
  if (is_cpu) return best;
  for (const Candidate &candidate : candidates_of(kernel))
    if (candidate.block >= 128 && candidate.block < best &&
        n / candidate.block < 2 * device.multiprocessors)
      return candidate.block;
  return best;
}

/// The most blocks that a kernel which loops should get.
size_t looping_grid(const ga_device_info &device, const KernelFacts &kernel, size_t block) {
  // On a CPU, a strided loop wastes most of each cache line.
  if (device.kind == GA_KIND_CPU) return SIZE_MAX;
  size_t resident = 1;
  for (const Candidate &candidate : candidates_of(kernel))
    if (candidate.block >= block) {
      resident = candidate.resident_blocks;
      break;
    }
  return device.multiprocessors * resident * (kernel.uses_shared_memory ? 1 : 4);
}

/// Deals `threads` out among the dimensions whose block size is 0.
void split_block(const ga_device_info &device, const KernelFacts &kernel, const Extent &n,
                 size_t threads, Shape &shape) {
  const Extent given = shape.block;
  for (size_t &size : shape.block) size = std::max<size_t>(size, 1);
  if (shape.nd == 1) {
    shape.block[0] = std::min(threads, device.max_block[0]);
    return;
  }
  const auto grow = [&](unsigned d, size_t most) {
    if (given[d] != 0 || shape.block[d] >= most || 2 * shape.block[d] > device.max_block[d] ||
        2 * shape.block_threads() > threads)
      return false;
    shape.block[d] *= 2;
    return true;
  };
  if (device.kind == GA_KIND_CPU) {
    for (unsigned d = 0; d < shape.nd; ++d)
      while (grow(d, d == 0 ? 64 : 2)) {
      }
    return;
  }
  // A warp lies along the fastest dimension, so that its accesses coalesce. The others come next,
  // for the locality of stencils and tiles.
  while (grow(0, std::min(n[0], kernel.multiple))) {
  }
  while (grow(1, n[1]) + grow(2, n[2]) > 0) {
  }
  while (grow(0, n[0])) {
  }
}

/// Enlarges the block in each dimension where the grid cannot cover the problem, at the cost of
/// the dimensions that can spare it.
void stretch_block(const ga_device_info &device, const KernelFacts &kernel, const Extent &n,
                   const Shape &given, Shape &shape) {
  Extent need{1, 1, 1};
  bool falls_short = false;
  for (unsigned d = 0; d < shape.nd; ++d) {
    need[d] = shape.block[d];
    if (given.block[d] != 0) continue;
    const size_t blocks = given.grid[d]  ? given.grid[d]
                          : kernel.loops ? SIZE_MAX
                                         : device.max_grid[d];
    size_t threads = 0;
    const bool covers = __builtin_mul_overflow(blocks, shape.block[d], &threads) || threads >= n[d];
    need[d] = covers && shape.nd == 1
                  ? 1
                  : std::clamp<size_t>(divide_up(n[d], blocks), 1, device.max_block[d]);
    falls_short |= !covers;
  }
  if (!falls_short) return;
  Extent block = need;
  for (unsigned d = shape.nd; d-- > 0;)
    if (given.block[d] == 0 && saturated_product(block) > kernel.max_block) {
      block[d] = 1;
      block[d] = std::max<size_t>(kernel.max_block / saturated_product(block), 1);
    }
  for (unsigned d = 0; d < shape.nd; ++d) {
    if (given.block[d] != 0) continue;
    const size_t room =
        std::min(kernel.max_block / (saturated_product(block) / block[d]), device.max_block[d]);
    // Powers of two keep warps whole, and keep the sizes few that a CPU driver compiles for.
    block[d] =
        std::max(block[d], std::min(std::max(shape.block[d], std::bit_ceil(block[d])), room));
  }
  shape.block = block;
}

void choose_block(const ga_device_info &device, const KernelFacts &kernel, const Extent &n,
                  Shape &shape) {
  const Shape given = shape;
  if (kernel.required_block[0] != 0) {
    for (unsigned d = 0; d < shape.nd; ++d)
      if (shape.block[d] == 0) shape.block[d] = kernel.required_block[d];
  } else if (std::find(given.block.begin(), given.block.end(), 0) != given.block.end()) {
    Extent fixed = given.block;
    std::replace(fixed.begin(), fixed.end(), size_t{0}, size_t{1});
    check_block(kernel.name, device, kernel.max_block, {}, fixed);
    split_block(device, kernel, n, block_size(device, kernel, saturated_product(n)), shape);
    stretch_block(device, kernel, n, given, shape);
  }
  check_block(kernel.name, device, kernel.max_block, kernel.required_block, shape.block);
}

void choose_grid(const ga_device_info &device, const KernelFacts &kernel, const Extent &n,
                 Shape &shape) {
  size_t budget = kernel.loops ? looping_grid(device, kernel, shape.block_threads()) : SIZE_MAX;
  for (unsigned d = 0; d < shape.nd; ++d) {
    if (shape.grid[d] == 0) {
      const size_t cover = divide_up(n[d], shape.block[d]);
      if (cover > device.max_grid[d] && !kernel.loops)
        fail(GA_VALUE_ERROR,
             "{}: {} elements need {} blocks of {} threads in dimension {}, and the device's limit "
             "is {} "
             "blocks; a kernel with GA_USE_GRID_STRIDE has no such limit",
             kernel.name, n[d], cover, shape.block[d], d, device.max_grid[d]);
      shape.grid[d] = std::min({cover, device.max_grid[d], budget});
    }
    if (kernel.loops && d + 1 < shape.nd) budget = divide_up(budget, shape.grid[d]);
  }
  check_grid(kernel.name, device, shape);
}

} // namespace

KernelFacts kernel_facts(const char *name, const ga_device_info &device,
                         const ga_function_info &kernel, const Extent &required_block, bool loops,
                         SharedNeed shared, const Residency &residency) {
  KernelFacts facts{name,
                    std::min(kernel.max_threads, device.threads_per_block),
                    std::max<size_t>(kernel.block_multiple, 1),
                    required_block,
                    loops,
                    kernel.shared_bytes != 0 || shared != SharedNeed{}};
  check_shared_memory(name, device, kernel,
                      shared.fixed + std::min(shared.per_thread, SIZE_MAX - shared.fixed));
  if (shared.per_thread != 0)
    facts.max_block =
        std::min(facts.max_block, (device.shared_per_block - kernel.shared_bytes - shared.fixed) /
                                      shared.per_thread);
  const auto add = [&](size_t block) {
    const size_t blocks = std::max<size_t>(residency(block), 1);
    facts.candidates[facts.candidate_count++] = {block, blocks};
    facts.most_resident_threads = std::max(facts.most_resident_threads, block * blocks);
  };
  // Only doublings of the preferred multiple: reductions in shared memory assume a power of two.
  for (size_t block = std::min(facts.multiple, std::bit_floor(facts.max_block));
       block <= facts.max_block && facts.candidate_count < facts.candidates.size(); block *= 2)
    add(block);
  return facts;
}

Shape schedule(const ga_device_info &device, const KernelFacts &kernel, const Extent &n,
               Shape shape) {
  Extent size{1, 1, 1};
  for (unsigned d = 0; d < shape.nd; ++d) size[d] = std::max<size_t>(n[d], 1);
  choose_block(device, kernel, size, shape);
  choose_grid(device, kernel, size, shape);
  return shape;
}

} // namespace ga
