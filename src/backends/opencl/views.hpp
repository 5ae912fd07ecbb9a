// Views, as sub-buffers.
#pragma once

#include "backends/opencl/driver.hpp"

namespace ga::opencl {

void memory_view(ga_context context, ga_memory memory, size_t offset, size_t size, ga_memory *view);

} // namespace ga::opencl
