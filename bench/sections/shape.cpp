#include "report.hpp"
#include "sections/sections.hpp"
#include "shape_cases.hpp"

#include <fstream>

namespace bench {
namespace {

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
         << timed.shape.grid[0] << ',' << timed.shape.block[0] << ','
         << resident_blocks(kernel, timed.shape.block[0]) << ',' << timed.seconds << '\n';
  };
  for (const TimedShape &timed : sweep.all) row("sweep", timed);
  row("chosen", sweep.chosen);
  row("fullest", sweep.rival);
  row("best", sweep.best);
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void measure_set(const Device &device, const Options &options, const KernelSet &set) {
  const auto driver = open_driver(device);
  for (const bool loops : {false, true}) {
    std::vector<double> chosen, fullest;
    for_each_case(device, set, loops, [&](const ShapeCase &item) {
      const Sweep sweep = sweep_shapes(device, *driver, item.kernel, item.n, loops);
      item.check(sweep.chosen.shape);
      item.check(sweep.best.shape);
      compare(item.label + ": " + shape_text(sweep.chosen.shape), sweep.chosen.seconds,
              "best: " + shape_text(sweep.best.shape), sweep.best.seconds, no_target);
      if (!options.csv.empty())
        append_csv(options.csv, device, set.name + "," + item.label, item.kernel, sweep);
      chosen.push_back(sweep.chosen.seconds / sweep.best.seconds);
      fullest.push_back(sweep.rival.seconds / sweep.best.seconds);
    });
    const std::string form = form_name(loops);
    summarise(form + ": our shape", chosen, at_most(loops ? 1.1 : 1.05).only_if(!device.is_cpu()));
    summarise(form + ": highest occupancy", fullest, no_target);
  }
}

} // namespace

void shape_section(const Device &device, const Options &options) {
  measure_set(device, options, main_set);
}

void shape_check_section(const Device &device, const Options &options) {
  measure_set(device, options, check_set);
}

} // namespace bench
