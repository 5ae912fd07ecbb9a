// Finds one of NVIDIA's libraries, if it can without loading it: loading NVRTC takes ten times as
// long as taking a kernel from the cache.
#pragma once

#include "backends/loaded_library.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ga::cuda {

struct LibrarySearch {
  std::vector<std::string> names; ///< File names, the most wanted first.
  std::string wheel; ///< Its folder among the wheels for CUDA 12, such as "cuda_nvrtc".

  /// Looks among the libraries that are loaded, then in NVIDIA's wheels, the conda prefix, the
  /// loader's path, the toolkit and the loader's cache.
  std::optional<std::filesystem::path> find() const;
  /// Loads the file that this environment variable names, else the one that is found.
  plugin::LoadedLibrary load(const char *variable, const std::string &advice) const;
  /// Where it looks, for a message.
  std::string places() const;
  std::vector<std::filesystem::path> folders() const;
};

} // namespace ga::cuda
