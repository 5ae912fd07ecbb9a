// CUDA C++ as OpenCL C 1.2.
#pragma once

#include <gpuarray/backend_frontend.h>

namespace ga::frontend::opencl {

/// As ga_frontend::to_opencl.
void translate(const ga_build *build, const ga_sink *sink, const ga_translation_sink *details);
/// As ga_frontend::check_opencl.
void check_opencl(const ga_build *build, const ga_sink *sink, const ga_translation_sink *details);

} // namespace ga::frontend::opencl
