// Tells which memory a kernel may use. Work on other streams is ordered by the answer, so a doubt
// counts as the wider one.
#pragma once

#include "frontend/device_code.hpp"

namespace ga::frontend {

/// Sets its `reach` and `unwritten`, unless they depend on a function that was not inlined.
void find_reach(Kernel &kernel);

} // namespace ga::frontend
