#pragma once

#include "axpby.hpp"

namespace bench {

inline constexpr const char *original_name = "libgpuarray 0.7.6";

/// Loads libgpuarray 0.7.6 beside this library, and gives it a context on the same device, which
/// lasts as long as the process. Build a kernel first: it is lent the compiler that is loaded.
ClassicApi open_original(const Device &device);

} // namespace bench
