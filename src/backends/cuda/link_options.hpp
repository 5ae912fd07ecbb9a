// Spells NVRTC's options for nvJitLink, which makes the code again and does not remember them.
#pragma once

#include <string>
#include <vector>

namespace ga::cuda {

struct LinkOptions {
  std::vector<std::string> optimising; ///< From the sources' intermediate code to PTX.
  std::vector<std::string> assembling; ///< From PTX to a cubin.
  bool wants_ptx = false;              ///< The architecture is a compute_ one.
};

/// `nvrtc_options` name the architecture.
LinkOptions link_options(const std::vector<std::string> &nvrtc_options);

} // namespace ga::cuda
