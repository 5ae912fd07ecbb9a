#include "peers/driver.hpp"
#include "peers/original.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

#include <cmath>

namespace bench {
namespace {

constexpr size_t launch_batch = 1000;

Sample launches_of(auto &launcher) {
  return counted(launcher, launch_batch,
                 each_of(launch_batch, [&launcher] { launcher.run(launch_batch); }));
}

void compare_with_driver(const std::string &what, const Device &device, Axpby &ours) {
  const auto driver = open_driver(device);
  const auto times = race(51, {launches_of(ours), launches_of(*driver)});
  compare(what, times[0], driver->launch_name(), times[1], at_most(device.is_cuda() ? 1.05 : 1.1));
}

} // namespace

void launch_section(const Device &device, const Options &) {
  const std::string what = "GpuKernel_call, five arguments";
  Axpby ours(device);
  compare_with_driver(what, device, ours);

  Axpby original(device, open_original(device));
  const auto times = race(21, {launches_of(ours), launches_of(original)});
  compare(what, times[0], original_name, times[1], no_target);
}

void trace_section(const Device &device, const Options &options) {
  Axpby ours(device);
  const auto traced = [&] {
    check(gpuarray_trace_start((options.scratch / "trace.json").c_str()));
    const double time = launches_of(ours)();
    check(gpuarray_trace_stop());
    return time;
  };
  const auto times = race(5, {traced, launches_of(ours)});
  compare("a launch with the trace on", times[0], "with it off", times[1], no_target);
  compare_with_driver("a launch with the trace off again", device, ours);
}

void sched_section(const Device &device, const Options &) {
  // Every size is new, so that no memory of the last answer helps.
  std::vector<size_t> sizes;
  for (const float fraction : random_floats(20000))
    sizes.push_back(static_cast<size_t>(std::exp2(8 + 20 * fraction)));

  Axpby ours(device);
  Axpby original(device, open_original(device));
  const auto times = race(15, {each_of(sizes.size(), [&] { ours.schedule(sizes); }),
                               each_of(sizes.size(), [&] { original.schedule(sizes); })});
  // The shapes of 0.7.6 often do not, and leave the looping to the kernel.
  require(ours.schedule(sizes) == sizes.size(), "a shape does not cover its size");
  compare("GpuKernel_sched, n from 2^8 to 2^28", times[0], original_name, times[1],
          faster_by(3).only_if(device.is_cuda()));
}

} // namespace bench
