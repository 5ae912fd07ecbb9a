// A build's options, which are written for NVRTC or for an OpenCL driver, as Clang's.
#pragma once

#include <gpuarray/backend.h>

#include <string>
#include <vector>

namespace ga::frontend {

/// GA_VALUE_ERROR for an option that it does not know.
std::vector<std::string> cuda_arguments(const ga_build &build);

/// It leaves out those that are a driver's own. `-cl-ext=+NAME` tells of an extension.
std::vector<std::string> opencl_arguments(const ga_build &build);

} // namespace ga::frontend
