// What a ga_module points to.
#pragma once

#include "backends/cuda/driver.hpp"
#include "backends/cuda/signature.hpp"

#include <unordered_map>

namespace ga::cuda {

struct Module {
  CUmodule native = nullptr;
  /// The kernels of PTX from the vendor's tools, by symbol.
  std::unordered_map<std::string, KernelEntry> read;

  static Module &of(ga_module module) { return *static_cast<Module *>(module); }
};

} // namespace ga::cuda
