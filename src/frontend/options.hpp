// A build's options, which are written for NVRTC, as Clang's.
#pragma once

#include <gpuarray/backend.h>

#include <string>
#include <vector>

namespace ga::frontend {

/// GA_VALUE_ERROR for an option that it does not know.
std::vector<std::string> cuda_arguments(const ga_build &build);

} // namespace ga::frontend
