#include "peers/blas.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

#include <cmath>

namespace bench {

void blas_section(const Device &device, const Options &) {
  const auto driver = open_driver(device);
  const VendorGemm vendor = open_vendor_gemm(device, *driver);

  const auto measure = [&](size_t n, size_t calls, Target target) {
    const auto values = random_floats(n * n);
    const std::vector<float> reversed(values.rbegin(), values.rend());
    const Buffer a = upload(device.context(), values), b = upload(device.context(), reversed);
    const Buffer ours = upload(device.context(), values), theirs = upload(device.context(), values);
    const Work through_library = [&] {
      check(gpublas_sgemm(cb_column, cb_no_trans, cb_no_trans, n, n, n, 1, a.get(), 0, n, b.get(),
                          0, n, 0, ours.get(), 0, n));
    };
    const Work by_hand = [&] { vendor.queue(n, a.get(), b.get(), theirs.get()); };
    const auto times =
        race(11, {driver->each_call(calls, through_library), driver->each_call(calls, by_hand)});

    std::vector<float> got(n * n), expected(n * n);
    check(gpudata_read(got.data(), ours.get(), 0, n * n * sizeof(float)));
    check(gpudata_read(expected.data(), theirs.get(), 0, n * n * sizeof(float)));
    if (!std::equal(got.begin(), got.end(), expected.begin(),
                    [](float x, float y) { return std::abs(x - y) <= 1e-5F * y; }))
      throw std::runtime_error("the two products are different");
    const std::string side = std::to_string(n);
    compare("sgemm, " + side + " x " + side, times[0], vendor.name, times[1], target);
  };

  const bool gpu = !device.is_cpu();
  measure(32, 200, no_target);
  measure(gpu ? 4096 : 512, gpu ? 5 : 1, at_most(1.05).only_if(gpu));
}

} // namespace bench
