// nvJitLink and the device runtime's library, found at run time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ga::cuda {

/// Text that differs whenever one of the two files does, or is missing. It loads nothing.
const std::string &linker_identity();

/// The path of libcudadevrt.a. GA_LOAD_ERROR says what to install.
const std::string &device_runtime_path();

struct LinkInput {
  /// With the values of nvJitLinkInputType.
  enum class Kind { cubin = 1, ptx = 2, lto_ir = 3, library = 6 };

  Kind kind;
  std::string name;         ///< For the log. A library is read from this path.
  std::string_view bytes{}; ///< PTX includes its NUL.
};

struct LinkOutput {
  bool succeeded = false;
  std::string image{}; ///< A cubin, or PTX with the option -ptx.
  std::string errors{};
  std::string remarks{};
};

/// Loads nvJitLink on first use. GA_LOAD_ERROR says where it looked, and what to install.
LinkOutput run_nvjitlink(const std::vector<LinkInput> &inputs, std::vector<std::string> options);

} // namespace ga::cuda
