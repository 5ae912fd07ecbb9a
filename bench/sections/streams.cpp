#include "report.hpp"
#include "sections/sections.hpp"
#include "timing.hpp"

#include <array>
#include <cmath>

namespace bench {

void streams_section(const Device &device, const Options &) {
  constexpr size_t threads = 32;
  unsigned int steps = device.is_cpu() ? 100'000 : 2'000'000;
  const auto values = random_floats(threads);
  const Buffer input = upload(device.context(), values);
  const std::array outputs{upload(device.context(), values), upload(device.context(), values)};
  const std::array streams{make<Stream>(gpustream_new, device.context(), 0),
                           make<Stream>(gpustream_new, device.context(), 0)};
  Kernel spin(device.build("spin.cu"), "spin");

  const auto run_on = [&](size_t stream_count) {
    for (size_t i = 0; i < stream_count; i++) {
      const std::array<void *, 3> arguments{&steps, input.get(), outputs[i].get()};
      auto launch = defaults<gpulaunch>();
      launch.grid[0] = 1;
      launch.block[0] = threads;
      launch.args = arguments.data();
      launch.arg_count = arguments.size();
      auto order = defaults<gpuorder>();
      order.stream = streams[i].get();
      check(GpuKernel_launch(spin.get(), &launch, &order));
    }
    device.sync();
  };
  const auto times = race(11, {each_of(1, [&] { run_on(2); }), each_of(1, [&] { run_on(1); })});
  // The steps close on 1, as far as floats resolve them.
  for (const Buffer &output : outputs)
    for (const float value : download<float>(output, threads))
      require(std::abs(value - 1) < 1e-3F, "spin");
  compare("two kernels that share an input, on two streams", times[0], "one of them", times[1],
          at_most(1.2).only_if(!device.is_cpu()));
}

} // namespace bench
