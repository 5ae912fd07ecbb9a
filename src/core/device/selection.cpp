#include "core/device/selection.hpp"

#include "core/device/device_name.hpp"
#include "core/device/properties.hpp"
#include "core/process.hpp"

#include <algorithm>

namespace ga {
namespace {

thread_local Device *thread_device = nullptr;

struct DeviceOrder {
  std::mutex mutex;
  std::vector<Device *> list;
};

std::vector<Device *> device_order() {
  auto &order = immortal<DeviceOrder>();
  const std::lock_guard lock(order.mutex);
  return order.list;
}

bool is_better_kind(const Device *a, const Device *b) { return a->info().kind < b->info().kind; }

bool is_usable(const Device *device) {
  return number_if_known(*device, GA_DEVICE_COMPUTE_MODE) != GA_COMPUTE_MODE_PROHIBITED;
}

[[noreturn]] void fail_without_devices() {
  std::string reasons;
  for (const auto &plugin : plugins())
    if (const auto &problem = plugin->problem())
      reasons += formatted("\n  {}: {}", plugin->name(), problem->what());
  if (plugins().empty()) reasons = "\n  " + why_no_plugin();
  fail(GA_NODEV_ERROR, "there is no usable device{}", reasons);
}

std::string describe_shortfall(const Device &device, const Wish &wish) {
  const char *name = property_name(wish.property);
  if (!number_if_known(device, wish.property)) return formatted("{} is not reported", name);
  const PropertyValue value = property_of(device, wish.property);
  if (value.text) return formatted("{} is {}", name, value.text);
  return formatted("{} is {}, and the wish is {}", name, value.number, wish.value);
}

Device &default_device() {
  auto devices = device_order();
  if (devices.empty()) {
    // The first GPU is the best device, and the other drivers need not start.
    for (const auto &plugin : plugins())
      for (Device *device : plugin->devices())
        if (device->info().kind == GA_KIND_GPU && is_usable(device)) return *device;
    devices = all_devices();
  }
  const auto found = std::find_if(devices.begin(), devices.end(), is_usable);
  if (found == devices.end()) fail_without_devices();
  return **found;
}

} // namespace

Device &find_device(std::string_view name) {
  const DeviceName parsed = parse_device_name(name);
  Plugin &plugin = plugin_named(parsed.backend);
  if (!parsed.index) return find_device(plugin, std::nullopt);
  const bool has_platforms = (plugin.backend().flags & GA_BACKEND_PLATFORMS) != 0;
  if (has_platforms != parsed.platform.has_value())
    fail(GA_VALUE_ERROR, "\"{}\" is no device name; those of this backend look like {}{}", name,
         plugin.name(), has_platforms ? "0:0" : "0");
  return find_device(plugin, ga_device{parsed.platform.value_or(0), *parsed.index});
}

Device &find_device(Plugin &plugin, std::optional<ga_device> address) {
  if (const auto &problem = plugin.problem()) throw Error(*problem);
  const auto &devices = plugin.devices();
  if (!address) return **std::min_element(devices.begin(), devices.end(), is_better_kind);
  std::string known;
  for (Device *device : devices) {
    if (device->address().platform == address->platform &&
        device->address().index == address->index)
      return *device;
    known += (known.empty() ? "" : ", ") + device->id();
  }
  fail(GA_NODEV_ERROR, "there is no device {}; this backend has {}", device_id(plugin, *address),
       known);
}

std::vector<Device *> all_devices() {
  std::vector<Device *> devices;
  for (const auto &plugin : plugins())
    for (Device *device : plugin->devices())
      devices.insert(std::upper_bound(devices.begin(), devices.end(), device, is_better_kind),
                     device);
  return devices;
}

Device &current_device() {
  if (thread_device) return *thread_device;
  const std::string name = environment("GPUARRAY_DEVICE");
  if (name.empty()) return default_device();
  try {
    return find_device(name);
  } catch (const Error &error) {
    fail(error.code(), "GPUARRAY_DEVICE={}: {}", name, error.what());
  }
}

void set_current_device(Device *device) { thread_device = device; }

void set_device_order(std::vector<Device *> order) {
  for (auto device = order.begin(); device != order.end(); ++device)
    if (std::find(order.begin(), device, *device) != device)
      fail(GA_VALUE_ERROR, "the order of devices has {} twice", (*device)->id());
  auto &stored = immortal<DeviceOrder>();
  const std::lock_guard lock(stored.mutex);
  stored.list = std::move(order);
}

Device &choose_device(std::span<const Wish> wishes) {
  auto devices = device_order();
  if (devices.empty()) devices = all_devices();
  if (devices.empty()) fail_without_devices();
  std::string reasons;
  for (Device *device : devices) {
    std::string unmet;
    for (const Wish &wish : wishes)
      if (!meets(*device, wish.property, wish.value))
        unmet += (unmet.empty() ? "" : "; ") + describe_shortfall(*device, wish);
    if (unmet.empty()) return *device;
    reasons += formatted("\n  {}: {}", device->id(), unmet);
  }
  fail(GA_NODEV_ERROR, "no device meets all the wishes{}", reasons);
}

} // namespace ga
