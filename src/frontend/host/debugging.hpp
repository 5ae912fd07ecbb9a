// What a debugger needs beyond Clang's own information.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// Makes threadIdx, blockIdx, blockDim, gridDim and the shared variables that it uses variables of
/// the function, and of those that have been inlined in it.
void show_variables(Code &code, Value function);
/// Afterwards. Clang describes them at fixed addresses, where no block has them.
void hide_shared_variables(Code &code);

} // namespace ga::frontend::host
