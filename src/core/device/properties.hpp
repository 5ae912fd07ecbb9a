// A device's properties, by number and by name.
#pragma once

#include "core/device/device.hpp"

namespace ga {

struct PropertyValue {
  int64_t number = 0;
  const char *text = nullptr;
};

/// Null for a number that is no gpudevice_prop.
const char *property_name(int property);
int property_named(std::string_view name);

PropertyValue property_of(const Device &device, int property);
/// Empty where property_of() would be a GA_DEVSUP_ERROR.
std::optional<int64_t> number_if_known(const Device &device, int property);

/// Whether an amount is at least `wish`, or any other number equals it.
bool meets(const Device &device, int property, int64_t wish);

} // namespace ga
