// Tells from a kernel's PTX how its threads merge their results, which the scheduler must know:
// registers and shared memory do not show that every thread ends on the same atomic.
#pragma once

#include <gpuarray/backend.h>

#include <string_view>

namespace ga::cuda {

/// `body` starts at the kernel's opening brace, and may go on past its end.
ga_merging merging_of(std::string_view body);

} // namespace ga::cuda
