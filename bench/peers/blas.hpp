#pragma once

#include "peers/driver.hpp"

namespace bench {

/// The vendor's own single-precision gemm, in the library that ours has loaded.
struct VendorGemm {
  const char *name;
  /// Queues c = a b for column-major squares, on the library's stream. It is called within
  /// Driver::device_seconds().
  std::function<void(size_t n, gpudata *a, gpudata *b, gpudata *c)> queue;
};

VendorGemm open_vendor_gemm(const Device &device, Driver &driver);

} // namespace bench
