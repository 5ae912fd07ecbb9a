#pragma once

#include <string>
#include <string_view>

namespace ga {

/// The 128-bit XXH3 hash, in hexadecimal.
std::string digest(std::string_view bytes);

} // namespace ga
