// The library's own headers for kernels, which every build finds.
#pragma once

#include <optional>
#include <string_view>

namespace ga {

/// The text of one, by a name such as "gpuarray/random.cuh".
std::optional<std::string_view> library_header(std::string_view name);

} // namespace ga
