// Division and rounding of sizes.
#pragma once

#include <cstddef>

namespace ga {

/// Right for every n, up to SIZE_MAX.
constexpr size_t divide_up(size_t n, size_t unit) { return n / unit + (n % unit != 0 ? 1 : 0); }

constexpr size_t round_up(size_t n, size_t unit) { return divide_up(n, unit) * unit; }

} // namespace ga
