// What a ga_module points to.
#pragma once

#include "backends/cuda/driver.hpp"
#include "backends/cuda/signature.hpp"

namespace ga::cuda {

struct Module {
  CUmodule native = nullptr;
  std::vector<KernelEntry> read; ///< The kernels of PTX from the vendor's tools.

  static Module &of(ga_module module) { return *static_cast<Module *>(module); }
};

} // namespace ga::cuda
