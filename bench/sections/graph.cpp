#include "axpby.hpp"
#include "peers/driver.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

namespace bench {

void graph_section(const Device &device, const Options &) {
  constexpr size_t steps = 100, replays = 20;
  Axpby axpby(device);
  const auto graph = make<Graph>(gpugraph_begin, device.context());
  axpby.queue(steps);
  check(gpugraph_end(graph.get()));

  const auto driver = open_driver(device);
  const auto repeated = [&](auto &launcher, const Work &work) {
    return counted(launcher, steps * replays, each_of(replays, [&, work] {
                     for (size_t i = 0; i < replays; i++) work();
                     driver->wait();
                   }));
  };
  const auto times =
      race(31, {repeated(axpby, [&] { check(gpugraph_launch(graph.get(), nullptr)); }),
                repeated(*driver, driver->record([&] { driver->queue(steps); })),
                repeated(axpby, [&] { axpby.queue(steps); })});
  const std::string what = "a replayed graph of 100 small kernels";
  const bool cuda = device.is_cuda();
  compare(what, times[0], cuda ? "a CUDA graph by hand" : driver->launch_name(), times[1],
          at_most(1.05).only_if(cuda));
  compare(what, times[0], "launched one by one", times[2], faster_by(4).only_if(cuda));
}

} // namespace bench
