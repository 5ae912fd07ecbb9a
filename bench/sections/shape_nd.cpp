#include "sections/sections.hpp"
#include "shape_cases.hpp"

#include <cstdio>

namespace bench {
namespace {

struct AxesSet {
  unsigned int nd;
  std::vector<Extent> sizes; ///< Width, height and depth.
};

/// The dimensions of a launch that count the columns, the rows and the planes.
using Axes = std::array<unsigned int, 3>;

Program build_for(const Device &device, unsigned int nd, const Axes &axes) {
  const auto define = [&](const char *name, size_t axis) {
    return name + std::to_string(axes[axis]);
  };
  return device.build(
      "shape_" + std::to_string(nd) + "d.cu",
      {define("COLUMN=", 0).c_str(), define("ROW=", 1).c_str(), define("PLANE=", 2).c_str()});
}

void measure_axes_set(const Device &device, const AxesSet &set) {
  const auto driver = open_driver(device);
  const Extent &largest = set.sizes.back();
  const auto values = random_floats(4 * largest[0] * largest[1] * largest[2]);
  const Buffer a = upload(device.context(), values);
  const Buffer b = upload(device.context(), values);
  const Buffer out = upload(device.context(), values);
  std::vector<double> chosen, customary;
  Axes axes{0, 1, 2};
  do {
    const Program program = build_for(device, set.nd, axes);
    for (const std::string &name : kernel_names(program)) {
      Kernel kernel(program, name);
      for (const Extent &size : set.sizes) {
        Extent n{};
        for (size_t axis = 0; axis < 3; axis++) n[axes[axis]] = size[axis];
        auto width = static_cast<int>(size[0]), height = static_cast<int>(size[1]),
             depth = static_cast<int>(size[2]);
        kernel.set({&width, &height, &depth, a.get(), b.get(), out.get()});
        const Sweep sweep = sweep_blocks(device, *driver, kernel, set.nd, n);
        const auto outcome = [&](const Shape &shape) {
          const size_t count = 4 * size[0] * size[1] * size[2];
          check(gpudata_move(out.get(), 0, a.get(), 0, count * sizeof(float)));
          check(GpuKernel_call(kernel.get(), set.nd, shape.grid.data(), shape.block.data(), 0,
                               nullptr));
          return download<uint32_t>(out, count);
        };
        const auto expected = outcome(sweep.rival.shape);
        require(outcome(sweep.chosen.shape) == expected && outcome(sweep.best.shape) == expected,
                name + " depends on its block");
        compare(name + "," + "xyz"[axes[0]] + "," + extent_text(n, set.nd) + ": " +
                    extent_text(sweep.chosen.shape.block, set.nd),
                sweep.chosen.seconds, "best: " + extent_text(sweep.best.shape.block, set.nd),
                sweep.best.seconds, no_target);
        chosen.push_back(sweep.chosen.seconds / sweep.best.seconds);
        customary.push_back(sweep.rival.seconds / sweep.best.seconds);
      }
    }
  } while (std::next_permutation(axes.begin(), axes.begin() + set.nd));
  const std::string what = std::to_string(set.nd) + "-D: ";
  summarise(what + "our block", chosen, at_most(1.15), at_most(1.6));
  summarise(what + "the customary block", customary, no_target);
}

} // namespace

void shape_nd_section(const Device &device, const Options & /*options*/) {
  if (device.is_cpu()) {
    std::puts("  skipped: a CPU's driver would compile again for each of some thousand blocks");
    return;
  }
  measure_axes_set(device, {2, {{1000, 700, 1}, {3001, 2003, 1}}});
  measure_axes_set(device, {3, {{250, 190, 130}}});
}

} // namespace bench
