// Sums up a kernel's loads and stores by the thread indices that scatter them over memory.
#pragma once

#include "ptx/instructions.hpp"

#include <gpuarray/backend.h>

#include <span>

namespace ga::ptx {

ga_traffic traffic_of(std::span<const Instruction> code);

} // namespace ga::ptx
