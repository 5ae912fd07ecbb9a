// Gives a program's PTX its checks.
#pragma once

#include "backends/cuda/link_options.hpp"
#include "backends/cuda/signature.hpp"

#include <span>

namespace ga::cuda {

/// Notes in each kernel what it got, tells the sink the texts, and adds the assembler's options.
std::string checked_ptx(std::string_view ptx, std::span<KernelEntry> kernels, LinkOptions &options,
                        const ga_sink &sink);

} // namespace ga::cuda
