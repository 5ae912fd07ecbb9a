#pragma once

#include <cstddef>

namespace bench {

/// How often the calling thread has asked for heap memory, through any library.
size_t heap_allocations();

} // namespace bench
