#include "report.hpp"
#include "sections/sections.hpp"
#include "shape_sweep.hpp"

#include <cmath>
#include <fstream>
#include <random>

namespace bench {
namespace {

struct KernelSet {
  std::string name; ///< Its kernels are all those of kernels/shape_NAME.cu.
  std::vector<size_t> sizes;
};

std::vector<std::string> kernel_names(const Program &program) {
  unsigned int count = 0;
  check(gpuprogram_kernel_count(program.get(), &count));
  std::vector<std::string> names;
  for (unsigned int i = 0; i < count; i++) {
    auto info = defaults<gpukernel_info>();
    check(gpuprogram_kernel_info(program.get(), i, &info));
    names.emplace_back(info.name);
  }
  return names;
}

std::vector<uint32_t> random_keys(size_t count) {
  std::vector<uint32_t> keys(count);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  return keys;
}

std::string shape_text(Shape shape) {
  return std::to_string(shape.grid) + "x" + std::to_string(shape.block);
}

/// `label` holds the columns from set to n.
void append_csv(const std::string &path, const Device &device, const std::string &label,
                Kernel &kernel, const Sweep &sweep) {
  std::ofstream file(path, std::ios::app | std::ios::ate);
  if (file.tellp() == 0)
    file << "device,multiprocessors,set,kernel,form,n,registers,shared_bytes,max_block,"
            "role,grid,block,resident_blocks,seconds\n";
  const std::string registers =
      device.is_cuda() ? std::to_string(kernel_attribute(kernel, GA_KERNEL_REGISTERS)) : "";
  const auto row = [&](const char *role, const TimedShape &timed) {
    file << device.text(GA_DEVICE_ID) << ',' << device.number(GA_DEVICE_MULTIPROCESSORS) << ','
         << label << ',' << registers << ',' << kernel_attribute(kernel, GA_KERNEL_SHARED_BYTES)
         << ',' << kernel_attribute(kernel, GA_KERNEL_MAX_THREADS_PER_BLOCK) << ',' << role << ','
         << timed.shape.grid << ',' << timed.shape.block << ','
         << resident_blocks(kernel, timed.shape.block) << ',' << timed.seconds << '\n';
  };
  for (const TimedShape &timed : sweep.all) row("sweep", timed);
  row("chosen", sweep.chosen);
  row("fullest", sweep.fullest);
  row("best", sweep.best);
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void summarise(const std::string &what, const std::vector<double> &ratios, Target target) {
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  state(what + ", geometric mean", std::exp(logarithms / static_cast<double>(ratios.size())),
        target);
  state(what + ", worst", *std::max_element(ratios.begin(), ratios.end()), no_target);
}

void measure_set(const Device &device, const Options &options, KernelSet set) {
  if (device.is_cpu()) std::erase_if(set.sizes, [](size_t n) { return n > size_t{1} << 20; });
  const auto driver = open_driver(device);
  const auto values = random_floats(set.sizes.back());
  const Buffer x = upload(device.context(), values), y = upload(device.context(), values);
  const Buffer keys = upload(device.context(), random_keys(values.size()));
  const Buffer bins = upload(device.context(), std::vector<uint32_t>(256));
  const std::string max_block =
      "MAX_BLOCK=" + std::to_string(device.number(GA_DEVICE_MAX_THREADS_PER_BLOCK));

  for (const bool loops : {false, true}) {
    const std::string form = loops ? "grid-stride" : "if";
    std::vector<const char *> defines{max_block.c_str()};
    if (loops) defines.push_back("GRID_STRIDE");
    const Program program = device.build("shape_" + set.name + ".cu", defines);
    std::vector<double> chosen, fullest;
    for (const std::string &name : kernel_names(program)) {
      Kernel kernel(program, name, loops ? GA_USE_GRID_STRIDE : 0);
      for (size_t n : set.sizes) {
        kernel.set({&n, x.get(), keys.get(), y.get(), bins.get()});
        const Sweep sweep = sweep_shapes(device, *driver, kernel, n, loops);
        const std::string label = name + "," + form + "," + std::to_string(n);
        compare(label + ": " + shape_text(sweep.chosen.shape), sweep.chosen.seconds,
                "best: " + shape_text(sweep.best.shape), sweep.best.seconds, no_target);
        if (!options.csv.empty())
          append_csv(options.csv, device, set.name + "," + label, kernel, sweep);
        chosen.push_back(sweep.chosen.seconds / sweep.best.seconds);
        fullest.push_back(sweep.fullest.seconds / sweep.best.seconds);
      }
    }
    summarise(form + ": our shape", chosen, at_most(loops ? 1.1 : 1.05).only_if(!device.is_cpu()));
    summarise(form + ": highest occupancy", fullest, no_target);
  }
}

} // namespace

void shape_section(const Device &device, const Options &options) {
  measure_set(device, options, {"main", {20'000, size_t{1} << 20, size_t{1} << 26}});
}

void shape_check_section(const Device &device, const Options &options) {
  measure_set(device, options, {"check", {5'000, 250'000, 12'000'000}});
}

} // namespace bench
