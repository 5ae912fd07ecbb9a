// The checked mode for OpenCL C. The driver tells a source's signatures, as it does without checks,
// and then compiles the text that the front end makes of it.
#pragma once

#include <gpuarray/backend.h>

namespace ga::opencl {

/// Wraps the table's `compile`.
void add_checks(ga_backend &table);

} // namespace ga::opencl
