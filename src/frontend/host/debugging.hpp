// What a debugger needs beyond Clang's own information.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// Makes threadIdx, blockIdx, blockDim and gridDim variables of the function, and of each function
/// that has been inlined in it.
void show_indices(Code &code, Value function);

} // namespace ga::frontend::host
