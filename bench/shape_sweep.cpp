#include "shape_sweep.hpp"

#include <cmath>
#include <set>

namespace bench {
namespace {

/// Past this time, the gap before a launch does not show.
constexpr double long_enough = 1e-3;

size_t covering_grid(size_t n, size_t block) { return (n + block - 1) / block; }

/// Whole and partial waves of resident blocks, and a few elements for each thread.
std::set<size_t> looping_grids(size_t cover, size_t multiprocessors, size_t resident) {
  std::set<size_t> grids{std::min(cover, multiprocessors)};
  for (const size_t eighths : {1, 2, 4, 6, 8, 16, 32, 64, 128, 512})
    grids.insert(std::clamp<size_t>(multiprocessors * resident * eighths / 8, 1, cover));
  for (const size_t elements : {1, 2, 4, 8}) grids.insert(covering_grid(cover, elements));
  return grids;
}

std::vector<Shape> candidate_shapes(const Device &device, Kernel &kernel, size_t n, bool loops) {
  // PoCL compiles a kernel again for each block size.
  const auto blocks =
      device.is_cpu() ? std::vector<size_t>{32, 256, 1024}
                      : std::vector<size_t>{32, 64, 96, 128, 192, 256, 384, 512, 640, 768, 1024};
  std::vector<Shape> shapes;
  for (const size_t block : blocks) {
    if (block > kernel_attribute(kernel, GA_KERNEL_MAX_THREADS_PER_BLOCK)) break;
    const size_t cover = covering_grid(n, block);
    const auto grids = loops ? looping_grids(cover, device.number(GA_DEVICE_MULTIPROCESSORS),
                                             resident_blocks(kernel, block))
                             : std::set{cover};
    for (const size_t grid : grids) shapes.push_back({1, {grid}, {block}});
  }
  return shapes;
}

/// The rule of cuOccupancyMaxPotentialBlockSize.
Shape fullest_shape(const Device &device, Kernel &kernel, size_t n, bool loops) {
  const size_t limit = kernel_attribute(kernel, GA_KERNEL_MAX_THREADS_PER_BLOCK);
  size_t block = 32;
  for (size_t larger = 64; larger <= limit; larger += 32)
    if (larger * resident_blocks(kernel, larger) >= block * resident_blocks(kernel, block))
      block = larger;
  const size_t wave = device.number(GA_DEVICE_MULTIPROCESSORS) * resident_blocks(kernel, block);
  const size_t cover = covering_grid(n, block);
  return {1, {loops ? std::min(wave, cover) : cover}, {block}};
}

Shape scheduled(Kernel &kernel, unsigned int nd, const Extent &n, const Extent &block = {}) {
  Shape shape{nd, {}, block};
  check(
      GpuKernel_sched_nd(kernel.get(), nd, n.data(), 0, 0, shape.grid.data(), shape.block.data()));
  return shape;
}

std::vector<Shape> candidate_blocks(const Device &device, Kernel &kernel, unsigned int nd,
                                    const Extent &n) {
  const size_t most = kernel_attribute(kernel, GA_KERNEL_MAX_THREADS_PER_BLOCK);
  const size_t deepest = nd == 3 ? device.number(GA_DEVICE_MAX_BLOCK_Z) : 1;
  std::vector<Shape> shapes;
  for (size_t z = 1; z <= deepest; z *= 2)
    for (size_t y = 1; y * z <= most; y *= 2)
      for (size_t x = 1; x * y * z <= most; x *= 2)
        if (x * y * z >= 32U << (nd - 1))
          shapes.push_back(scheduled(kernel, nd, n, {x, y, nd == 3 ? z : 0}));
  return shapes;
}

class ShapeTimer {
public:
  ShapeTimer(Driver &driver, Kernel &kernel) : driver_(driver), kernel_(kernel) {}

  /// The time of one launch, gap included.
  double once(const Shape &shape) { return driver_.device_seconds(launches(shape, 1)); }

  /// Times launches back to back: as many as fit the time, if each takes about `estimate`.
  Sample sampler(const Shape &shape, double estimate) {
    if (estimate > long_enough) return [this, shape] { return once(shape); };
    const double count = std::min(100.0, std::ceil(long_enough / estimate));
    const Work replay = driver_.record(launches(shape, static_cast<size_t>(count)));
    return [this, replay, count] {
      replay(); // The device is busy with this one while the host queues the one that is timed.
      return driver_.device_seconds(replay) / count;
    };
  }

private:
  Work launches(const Shape &shape, size_t count) {
    return [this, shape, count] {
      for (size_t i = 0; i < count; i++)
        check(GpuKernel_call(kernel_.get(), shape.nd, shape.grid.data(), shape.block.data(), 0,
                             nullptr));
    };
  }

  Driver &driver_;
  Kernel &kernel_;
};

bool quicker(const TimedShape &a, const TimedShape &b) { return a.seconds < b.seconds; }

/// Races the quickest shapes of the sweep against those of the two rules.
void run_final(ShapeTimer &timer, Sweep &sweep) {
  std::vector<TimedShape> ranked = sweep.all;
  std::sort(ranked.begin(), ranked.end(), quicker);
  std::vector<TimedShape> finalists;
  std::vector<Sample> samplers;
  for (size_t rank = 0; rank < ranked.size(); rank++) {
    const Shape shape = ranked[rank].shape;
    if (rank >= 3 && shape != sweep.chosen.shape && shape != sweep.rival.shape) continue;
    finalists.push_back(ranked[rank]);
    samplers.push_back(timer.sampler(shape, ranked[rank].seconds));
  }
  const auto times = race(ranked[0].seconds > 10 * long_enough ? 1 : 7, samplers);
  for (size_t i = 0; i < finalists.size(); i++) {
    finalists[i].seconds = times[i];
    if (finalists[i].shape == sweep.chosen.shape) sweep.chosen = finalists[i];
    if (finalists[i].shape == sweep.rival.shape) sweep.rival = finalists[i];
  }
  sweep.best = *std::min_element(finalists.begin(), finalists.end(), quicker);
}

Sweep run_sweep(const Device &device, Driver &driver, Kernel &kernel, const Shape &chosen,
                const Shape &rival, std::vector<Shape> shapes) {
  Sweep sweep;
  sweep.chosen.shape = chosen;
  sweep.rival.shape = rival;
  for (const Shape &shape : {chosen, rival})
    if (std::find(shapes.begin(), shapes.end(), shape) == shapes.end()) shapes.push_back(shape);

  ShapeTimer timer(driver, kernel);
  timer.once(sweep.chosen.shape); // Loads the kernel.
  for (const Shape &shape : shapes) {
    if (!device.is_cuda()) timer.once(shape); // OpenCL may compile for a new shape.
    double time = timer.once(shape);
    if (time < 3 * long_enough) {
      const Sample sample = timer.sampler(shape, time);
      time = std::min(sample(), sample());
    }
    sweep.all.push_back({shape, time});
  }
  run_final(timer, sweep);
  return sweep;
}

} // namespace

size_t kernel_attribute(Kernel &kernel, gpukernel_attribute attribute) {
  size_t value = 0;
  check(GpuKernel_attribute(kernel.get(), attribute, &value));
  return value;
}

size_t resident_blocks(Kernel &kernel, size_t block) {
  auto occupancy = defaults<gpuoccupancy>();
  check(GpuKernel_occupancy(kernel.get(), block, 0, &occupancy));
  return occupancy.blocks;
}

Sweep sweep_shapes(const Device &device, Driver &driver, Kernel &kernel, size_t n, bool loops) {
  return run_sweep(device, driver, kernel, scheduled(kernel, 1, {n}),
                   fullest_shape(device, kernel, n, loops),
                   candidate_shapes(device, kernel, n, loops));
}

Sweep sweep_blocks(const Device &device, Driver &driver, Kernel &kernel, unsigned int nd,
                   const Extent &n) {
  const Extent customary = nd == 2 ? Extent{16, 16} : Extent{8, 8, 8};
  return run_sweep(device, driver, kernel, scheduled(kernel, nd, n),
                   scheduled(kernel, nd, n, customary), candidate_blocks(device, kernel, nd, n));
}

} // namespace bench
