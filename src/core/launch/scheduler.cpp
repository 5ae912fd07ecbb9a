#include "core/launch/scheduler.hpp"

#include "core/device/assumptions.hpp"
#include "core/error.hpp"
#include "core/launch/occupancy.hpp"
#include "core/launch/shape.hpp"
#include "core/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace ga {
namespace {

using Candidate = KernelFacts::Candidate;

/// A CPU driver compiles a kernel again for each block size, so there the size does not follow n.
constexpr size_t cpu_block = 256;
/// Below this, a GPU cannot start blocks as fast as a light kernel finishes them.
constexpr size_t gpu_block = 256;
/// One warp for each of a multiprocessor's four schedulers.
constexpr size_t smallest_gpu_block = 128;

std::span<const Candidate> candidates_of(const KernelFacts &kernel) {
  return {kernel.candidates.data(), kernel.candidate_count};
}

size_t saturated_product(const Extent &extent) {
  size_t product = 1;
  for (const size_t factor : extent)
    if (__builtin_mul_overflow(product, factor, &product)) return SIZE_MAX;
  return product;
}

/// The threads that the device holds at once.
size_t wave_of(const ga_device_info &device, const KernelFacts &kernel) {
  return device.multiprocessors * kernel.most_resident_threads;
}

size_t ideal_block(const ga_device_info &device, const KernelFacts &kernel, size_t n) {
  if (device.kind == GA_KIND_CPU) return cpu_block;
  if (kernel.merging == GA_MERGES_TABLES) return SIZE_MAX;
  // Where few threads fit, a large block leaves too much idle while its last warp finishes.
  if (2 * kernel.most_resident_threads < resident_threads(device)) return smallest_gpu_block;
  if (kernel.merging == GA_MERGES_PER_THREAD && kernel.loops) return smallest_gpu_block;
  if (kernel.merging == GA_MERGES_PER_BLOCK) return 2 * gpu_block;
  return kernel.loops && !kernel.uses_shared_memory && n > 2 * wave_of(device, kernel)
             ? 2 * gpu_block
             : gpu_block;
}

/// The threads per block that suit a problem of `n` elements: the nearest to the ideal that keeps
/// almost as many threads resident as any.
size_t block_size(const ga_device_info &device, const KernelFacts &kernel, size_t n) {
  const bool is_cpu = device.kind == GA_KIND_CPU;
  size_t ideal = ideal_block(device, kernel, n);
  // A small problem is spread over more multiprocessors.
  while (!is_cpu && kernel.merging != GA_MERGES_TABLES && ideal > smallest_gpu_block &&
         n <= device.multiprocessors * (ideal / 2))
    ideal /= 2;
  const size_t eighths = is_cpu ? 0 : kernel.merging == GA_MERGES_TABLES ? 4 : 7;
  size_t best = 0;
  for (const Candidate &candidate : candidates_of(kernel)) {
    if (best != 0 && candidate.block > ideal) break;
    if (8 * candidate.block * candidate.resident_blocks >= eighths * kernel.most_resident_threads)
      best = candidate.block;
  }
  return best;
}

/// With T threads, a looping kernel takes about n / T trips to memory and then T merges, which run
/// one after another. That is least for T = sqrt(n * ratio), with this ratio of a trip's time to
/// one thread's share of a merge. 0 where merging costs next to nothing.
double trips_per_merge(int merging) {
  switch (merging) {
  case GA_MERGES_PER_THREAD: return 160;
  case GA_MERGES_PER_WARP: return 9000;
  case GA_MERGES_TABLES: return 20000;
  default: return 0;
  }
}

/// The most blocks that a kernel which loops should get.
size_t looping_grid(const ga_device_info &device, const KernelFacts &kernel, size_t n,
                    size_t block) {
  // A CPU runs a block's threads one after another, so the cache lines of one thread's whole loop
  // must last until the next. An odd grid keeps them out of each other's cache sets.
  constexpr size_t cpu_trips = 32;
  if (device.kind == GA_KIND_CPU)
    return std::max(4 * device.multiprocessors, n / block / cpu_trips) | 1U;
  const auto candidates = candidates_of(kernel);
  const auto fitting = std::find_if(candidates.begin(), candidates.end(),
                                    [&](Candidate c) { return c.block >= block; });
  const size_t wave =
      device.multiprocessors * (fitting == candidates.end() ? 1 : fitting->resident_blocks);
  if (const double ratio = trips_per_merge(kernel.merging); ratio > 0) {
    const size_t blocks =
        divide_up(static_cast<size_t>(std::sqrt(static_cast<double>(n) * ratio)), block);
    const size_t each = (blocks + device.multiprocessors / 2) / device.multiprocessors;
    return std::min(wave, blocks < device.multiprocessors ? blocks : each * device.multiprocessors);
  }
  // A block that cooperates has a fixed cost, which one wave pays the fewest times.
  if (kernel.uses_shared_memory || kernel.merging != GA_MERGES_NOTHING) return wave;
  const size_t waves = n / block / wave;
  if (waves < 2) return 2 * wave;
  // Further waves even out uneven work, as long as each thread keeps several elements.
  return wave * std::clamp<size_t>(waves / 8, 1, 16);
}

/// The cache lines that a warp of this shape touches. No cache gathers what a store scatters, so
/// there a line costs as much as four that are loaded.
double cost_of_warp(const ga_traffic &traffic, const Extent &warp) {
  double cost = 0;
  for (size_t scattering = 0; scattering < std::size(traffic.loads); ++scattering) {
    size_t lines = 1;
    for (size_t d = 0; d < 3; ++d)
      if ((scattering >> d) & 1U) lines *= warp[d];
    cost += static_cast<double>(lines) * (static_cast<double>(traffic.loads[scattering]) +
                                          4 * static_cast<double>(traffic.stores[scattering]));
  }
  return cost;
}

/// Of equals, the one that lies along the first dimensions.
Extent cheapest_warp(const KernelFacts &kernel, unsigned nd) {
  const size_t threads = std::bit_floor(kernel.multiple);
  Extent best{threads, 1, 1};
  double least = cost_of_warp(kernel.traffic, best);
  if (least == cost_of_warp(kernel.traffic, {1, 1, 1})) return best;
  for (size_t x = threads; x > 0; x /= 2)
    for (size_t z = 1; x * z <= threads && (z == 1 || nd == 3); z *= 2) {
      const Extent warp{x, threads / x / z, z};
      if (const double cost = cost_of_warp(kernel.traffic, warp); cost < least) {
        least = cost;
        best = warp;
      }
    }
  return best;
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
  size_t total = shape.block_threads();
  // Doubles a size that is free, until it reaches `most` or the threads run out.
  const auto fill = [&](unsigned d, size_t most) {
    if (given[d] != 0) return;
    size_t size = shape.block[d];
    for (; size < most && 2 * size <= device.max_block[d] && 2 * total <= threads; size *= 2)
      total *= 2;
    shape.block[d] = size;
  };
  if (device.kind == GA_KIND_CPU) {
    for (unsigned d = 0; d < shape.nd; ++d) fill(d, d == 0 ? 64 : 2);
    return;
  }
  // Warps are cut from a block with dimension 0 running fastest. So a warp keeps its shape while
  // its last dimension grows, or a later one, and those give stencils and tiles their locality.
  const Extent &warp = kernel.warps[given[2] == 0 && n[2] > 1 ? 1 : 0];
  const unsigned last = warp[2] > 1 ? 2 : warp[1] > 1 ? 1 : 0;
  for (unsigned d = 0; d <= last; ++d)
    fill(d, std::min(n[d], d == last ? kernel.multiple : warp[d]));
  if (last == 0 && shape.nd == 3)
    for (size_t side = 2; side <= threads && 2 * total <= threads; side *= 2) {
      fill(1, std::min(n[1], side));
      fill(2, std::min(n[2], side));
    }
  for (unsigned d = last + 1; d < shape.nd; ++d) fill(d, n[d]);
  for (unsigned d = last + 1; d-- > 0;) fill(d, n[d]);
}

/// Enlarges the block in each dimension where the grid cannot cover the problem, at the cost of
/// the dimensions that can spare it.
void stretch_block(const ga_device_info &device, const KernelFacts &kernel, const Extent &n,
                   const Shape &given, Shape &shape) {
  const auto blocks = [&](unsigned d) {
    return given.grid[d] ? given.grid[d] : kernel.loops ? SIZE_MAX : kernel.max_grid[d];
  };
  bool falls_short = false;
  for (unsigned d = 0; d < shape.nd; ++d)
    if (size_t threads = 0; given.block[d] == 0)
      falls_short |= !__builtin_mul_overflow(blocks(d), shape.block[d], &threads) && threads < n[d];
  if (!falls_short) return;
  Extent block = shape.block;
  for (unsigned d = 0; d < shape.nd; ++d)
    if (given.block[d] == 0)
      block[d] = std::clamp<size_t>(divide_up(n[d], blocks(d)), 1, device.max_block[d]);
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
  size_t budget = kernel.loops
                      ? looping_grid(device, kernel, saturated_product(n), shape.block_threads())
                      : SIZE_MAX;
  for (unsigned d = 0; d < shape.nd; ++d) {
    if (shape.grid[d] == 0) {
      const size_t cover = divide_up(n[d], shape.block[d]);
      if (cover > kernel.max_grid[d] && !kernel.loops)
        fail(GA_VALUE_ERROR,
             "{}: {} elements need {} blocks of {} threads in dimension {}, and the device's limit "
             "is {} "
             "blocks; a kernel with GA_USE_GRID_STRIDE has no such limit",
             kernel.name, n[d], cover, shape.block[d], d, kernel.max_grid[d]);
      shape.grid[d] = kernel.grid_size(d, std::min(cover, budget));
    }
    if (kernel.loops && d + 1 < shape.nd) budget = divide_up(budget, shape.grid[d]);
  }
  check_grid(kernel, device, shape);
}

} // namespace

KernelFacts kernel_facts(const ga_device_info &device, const KernelTraits &traits,
                         const ga_function_info &kernel, SharedNeed shared,
                         const Residency &residency) {
  // NVIDIA's OpenCL reports a few bytes for a kernel that has none.
  constexpr size_t no_shared_memory = 16;
  KernelFacts facts{traits, most_threads(kernel, device), block_multiple(kernel, device),
                    static_shared_bytes(kernel) > no_shared_memory || shared != SharedNeed{}};
  check_shared_memory(traits.name, device, kernel,
                      shared.fixed + std::min(shared.per_thread, SIZE_MAX - shared.fixed));
  if (shared.per_thread != 0)
    facts.max_block = std::min(
        facts.max_block,
        (device.shared_per_block - static_shared_bytes(kernel) - shared.fixed) / shared.per_thread);
  facts.warps = {cheapest_warp(facts, 2), cheapest_warp(facts, 3)};
  for (unsigned d = 0; d < 3; ++d) {
    facts.cluster[d] = std::max<size_t>(kernel.cluster[d], 1);
    facts.max_grid[d] = device.max_grid[d] - device.max_grid[d] % facts.cluster[d];
  }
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
