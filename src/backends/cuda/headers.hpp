// The headers that NVRTC finds by itself: the toolkit's, and those of the standard library, which
// it lacks and this plugin maps onto libcu++.
#pragma once

#include <gpuarray/backend.h>

#include <string>
#include <vector>

namespace ga::cuda {

/// As nvrtcCreateProgram takes them.
struct HeaderList {
  std::vector<const char *> names;
  std::vector<const char *> texts;
};

/// The headers that the plugin holds in memory.
const HeaderList &built_in_headers();

/// Where NVRTC is to search.
const std::vector<std::string> &toolkit_folders();

/// ga_backend::own_header.
void own_header(const char *name, ga_own_header *header);

/// Differs whenever NVRTC, the toolkit's headers or the built-in ones do.
const std::string &toolkit_identity();

} // namespace ga::cuda
