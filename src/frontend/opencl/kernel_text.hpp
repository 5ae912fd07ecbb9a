// One kernel as OpenCL C.
#pragma once

#include "frontend/device_code.hpp"
#include "frontend/opencl/storage.hpp"

namespace ga::frontend::opencl {

/// CUDA code may count on it, as when it keeps one number for each warp in an array of 32.
constexpr size_t cuda_block_limit = 1024;

struct KernelText {
  std::string entry; ///< Its name there.
  std::string code{};
  Typedefs typedefs{};
  std::vector<size_t> buffers;
  bool uses_warps;
  // These are as in a ga_translated_kernel.
  std::string needs_doubles{}, needs_warps, needs_extension{};
  bool may_fail = false;
};

/// It may change the function. Throws a Refusal.
KernelText kernel_text(const Kernel &kernel, const LibraryCalls &calls, const DataLayout &layout,
                       Storage &storage);

} // namespace ga::frontend::opencl
