// The names of devices, as users write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ga {

struct DeviceName {
  std::string backend;
  std::optional<unsigned> platform;
  std::optional<unsigned> index;
};

/// Reads "cuda", "cuda0" or "opencl0:1".
DeviceName parse_device_name(std::string_view name);

} // namespace ga
