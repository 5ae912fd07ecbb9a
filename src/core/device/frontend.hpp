// Loading the front end, the optional module that reads CUDA C++ with Clang.
#pragma once

#include <gpuarray/backend_frontend.h>

namespace ga {

/// Loads it on first use. GA_LOAD_ERROR if it is not installed.
const ga_frontend &frontend();

} // namespace ga
