// Tells how a kernel's threads merge their results, which the scheduler must know: registers and
// shared memory do not show that every thread ends on the same atomic.
#pragma once

#include "ptx/instructions.hpp"

#include <gpuarray/backend.h>

#include <span>

namespace ga::ptx {

ga_merging merging_of(std::span<const Instruction> code);

} // namespace ga::ptx
