// The helpers that translated kernels call.
#pragma once

#include <string>
#include <string_view>

namespace ga::frontend::opencl {

/// Those paragraphs of prelude.cl that `code` needs.
std::string prelude_for(std::string_view code);

} // namespace ga::frontend::opencl
