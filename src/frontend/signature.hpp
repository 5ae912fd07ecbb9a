// The types of a kernel's parameters, from its debug information.
#pragma once

#include "backends/cuda_types.hpp"
#include "frontend/llvm.hpp"

namespace ga::frontend {

std::vector<plugin::KernelParam> params_of(LLVMValueRef kernel);

} // namespace ga::frontend
