// Naming, listing and choosing devices.
#pragma once

#include "core/device/device.hpp"

#include <span>

namespace ga {

Device &find_device(std::string_view name);
/// Without an address, the plugin's best device.
Device &find_device(Plugin &plugin, std::optional<ga_device> address);

/// Best first.
std::vector<Device *> all_devices();

Device &current_device();
void set_current_device(Device *device);
void set_device_order(std::vector<Device *> order);

struct Wish {
  int property;
  int64_t value;
};

Device &choose_device(std::span<const Wish> wishes);

} // namespace ga
