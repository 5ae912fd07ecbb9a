// NVRTC, found at run time.
#pragma once

#include "backends/entry.hpp"

#include <nvrtc.h>

#include <vector>

namespace ga::cuda {

/// Where NVRTC is. Finding it does not load it.
struct NvrtcFile {
  std::string path;
  std::string identity;
  std::vector<std::string> include_dirs;
  std::vector<const char *> include_list;
};

/// GA_LOAD_ERROR says where it looked, and what to install.
const NvrtcFile &nvrtc_file();

// clang-format off
#define GPUARRAY_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
  X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcAddNameExpression) X(nvrtcCompileProgram) \
  X(nvrtcGetLoweredName) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) \
  X(nvrtcGetPTX) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

struct Nvrtc {
#define GPUARRAY_DECLARE(name)                                                                     \
  decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
  GPUARRAY_NVRTC_FUNCTIONS(GPUARRAY_DECLARE)
#undef GPUARRAY_DECLARE
  /// These two came with CUDA 12, and are null before.
  nvrtcResult (*nvrtcGetLTOIRSize)(nvrtcProgram, size_t *) = nullptr;
  nvrtcResult (*nvrtcGetLTOIR)(nvrtcProgram, char *) = nullptr;
  int version = 0;               ///< Such as 12040.
  std::vector<int> capabilities; ///< Lowest first.

  void check(nvrtcResult result) const;
};

/// Loads it on first use.
const Nvrtc &nvrtc();

/// "12.4" for 12040.
std::string version_text(int version);

} // namespace ga::cuda
