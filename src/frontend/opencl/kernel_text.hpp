// One kernel as OpenCL C.
#pragma once

#include "frontend/device_code.hpp"
#include "frontend/opencl/storage.hpp"

namespace ga::frontend::opencl {

struct KernelText {
  std::string entry; ///< Its name there.
  std::string code{};
  Typedefs typedefs{};
  std::vector<size_t> buffers;
  bool uses_warps;
  // These are as in a ga_translated_kernel.
  std::string needs_doubles{}, needs_warps, needs_wide_atomics{};
  bool may_fail = false;
};

/// It may change the function. Throws a Refusal.
KernelText kernel_text(const Kernel &kernel, const LibraryCalls &calls, const DataLayout &layout,
                       Storage &storage);

} // namespace ga::frontend::opencl
