#include "axpby.hpp"
#include "heap_counter.hpp"
#include "host_memory.hpp"
#include "peers/driver.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

namespace bench {
namespace {

constexpr size_t launches_between_waits = 1000;

Sample allocations_per_launch(auto &launcher) {
  return [&launcher] {
    launcher.run(1);
    const size_t before = heap_allocations();
    launcher.queue(launches_between_waits);
    return static_cast<double>(heap_allocations() - before) / launches_between_waits;
  };
}

} // namespace

void memory_section(const Device &device, const Options &options) {
  const size_t at_start = heap_allocations();
  Axpby ours(device);
  if (heap_allocations() == at_start) throw std::runtime_error("allocations are not counted");

  const auto driver = open_driver(device);
  const auto counts = race(11, {allocations_per_launch(ours), allocations_per_launch(*driver)});
  state("heap allocations in a launch by hand", counts[1], no_target);
  // PoCL's own count depends on whether the launch before has finished.
  const double noise = device.is_cpu() ? 0.1 : 0.005;
  state("more than that in GpuKernel_call", counts[0] - counts[1], at_most(noise));

  const size_t usual = device.is_cuda() ? 10'000'000 : 1'000'000;
  const size_t launches = options.launches ? options.launches : usual;
  for (int warming = 0; warming < 20; warming++) ours.run(launches_between_waits);
  const Sample growth = counted(ours, launches, [&] {
    const double before = resident_mebibytes();
    for (size_t done = 0; done < launches; done += launches_between_waits)
      ours.run(std::min(launches_between_waits, launches - done));
    return resident_mebibytes() - before;
  });
  state("MiB of growth over " + std::to_string(launches) + " launches", growth(), at_most(1));
}

} // namespace bench
