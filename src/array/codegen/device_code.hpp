// The files in device/, which are embedded at build time.
#pragma once

#include <string_view>

namespace ga::array {

/// The text of device/<name>.cluda.
std::string_view device_code(std::string_view name);

} // namespace ga::array
