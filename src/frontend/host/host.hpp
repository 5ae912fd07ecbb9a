// CUDA C++ as code for the host's processor.
#pragma once

#include <gpuarray/backend.h>

namespace ga::frontend {

/// The image is as backends/host_image.hpp describes it, for the build's architecture.
void to_host(const ga_build *build, const ga_sink *sink);

} // namespace ga::frontend
