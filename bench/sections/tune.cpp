#include "sections/sections.hpp"
#include "shape_cases.hpp"

#include <cmath>

namespace bench {
namespace {

/// Tunes, and returns what the scheduler then gives.
Shape tuned_shape(const Device &device, const ShapeCase &item) {
  auto launch = defaults<gpulaunch>();
  launch.flags = GA_LAUNCH_SCHEDULE;
  launch.n[0] = item.n;
  auto tuning = defaults<gputune_options>();
  // The tuner is told what the sweep assumes: that every block is safe, and that block_sum's
  // output, a sum for each block, may follow the shape.
  tuning.max_block = device.number(GA_DEVICE_MAX_THREADS_PER_BLOCK);
  if (item.label.starts_with("block_sum,")) tuning.tolerance = INFINITY;
  check(GpuKernel_tune(item.kernel.get(), &launch, &tuning, nullptr));
  Shape shape;
  check(GpuKernel_sched(item.kernel.get(), item.n, shape.grid.data(), shape.block.data()));
  return shape;
}

} // namespace

void tune_section(const Device &device, const Options & /*options*/) {
  const auto driver = open_driver(device);
  std::vector<double> ratios;
  double tuning_time = 0, sweep_time = 0;
  for (const KernelSet &set : {main_set, check_set})
    for (const bool loops : {false, true})
      for_each_case(device, set, loops, [&](const ShapeCase &item) {
        // Tuning is first: it leaves the buffers as they were, and the sweep does not.
        Shape tuned;
        const double ours = seconds([&] { tuned = tuned_shape(device, item); });
        // As the scheduler's choice, the tuned shape is raced against the best by the sweep's
        // timer.
        Sweep sweep;
        const double theirs =
            seconds([&] { sweep = sweep_shapes(device, *driver, item.kernel, item.n, loops); });
        item.check(tuned);
        item.check(sweep.best.shape);
        compare(item.label + ": " + shape_text(tuned), sweep.chosen.seconds,
                "best: " + shape_text(sweep.best.shape), sweep.best.seconds, no_target);
        compare("  time to find it", ours, "the sweep", theirs, no_target);
        ratios.push_back(sweep.chosen.seconds / sweep.best.seconds);
        tuning_time += ours;
        sweep_time += theirs;
      });
  const bool is_gpu = !device.is_cpu();
  summarise("tuned shape", ratios, at_most(1.03).only_if(is_gpu), at_most(1.1).only_if(is_gpu));
  compare("time to tune them all", tuning_time, "the sweeps", sweep_time,
          at_most(0.2).only_if(is_gpu));
}

} // namespace bench
