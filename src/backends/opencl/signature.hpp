// Signatures, from what the driver reports of a kernel's parameters.
#pragma once

#include "backends/opencl/driver.hpp"

#include <functional>

namespace ga::opencl {

/// A parameter of this name is the plugin's own, and is not reported.
constexpr const char *filler_parameter = "__ga_filler";

std::vector<cl::Kernel> kernels_of(cl::Program program);

/// Builds the same source again with more text after it. Empty if that fails.
using Rebuild = std::function<std::optional<cl::Program>(const std::string &after)>;

/// Calls `rebuild` only if a parameter's type is a typedef, a struct or an enum, and not known.
void report_signatures(const Device &device, cl::Program program, std::string_view image,
                       const ga_build &build, const Rebuild &rebuild, const ga_sink &sink);

} // namespace ga::opencl
