#include "api/classic_codes.hpp"
#include "api/handles.hpp"
#include "core/device/properties.hpp"
#include "core/device/selection.hpp"

using namespace ga;

namespace {

Plugin &counted_plugin(const char *name) {
  required_text(name, "the backend's name");
  return wrong_value_is_invalid([&]() -> Plugin & { return plugin_named(name); });
}

} // namespace

int gpu_get_platform_count(const char *name, unsigned *platcount) {
  return guard([&] {
    auto &count = result(platcount, "platcount");
    count = counted_plugin(name).platform_count();
  });
}

int gpu_get_device_count(const char *name, unsigned platform, unsigned *devcount) {
  return guard([&] {
    auto &count = result(devcount, "devcount");
    Plugin &plugin = counted_plugin(name);
    if (platform >= plugin.platform_count())
      fail(GA_VALUE_ERROR, "platform {} is out of range: {} has {}", platform, name,
           plugin.platform_count());
    for (const Device *device : plugin.devices()) count += device->address().platform == platform;
  });
}

int gpudevice_count(unsigned *count) {
  return guard([&] { required(count, "count") = static_cast<unsigned>(all_devices().size()); });
}

int gpudevice_get(gpudevice **device, unsigned index) {
  return guard([&] {
    auto &found = result(device, "device");
    const auto devices = all_devices();
    if (index >= devices.size())
      fail(GA_VALUE_ERROR, "device {} is out of range: there are {}", index, devices.size());
    found = devices[index];
  });
}

int gpudevice_find(gpudevice **device, const char *name) {
  return guard([&] {
    auto &found = result(device, "device");
    found = &find_device(required_text(name, "the device's name"));
  });
}

int gpudevice_backend(unsigned index, const char **name, const char **problem) {
  return guard([&] {
    auto &its_name = result(name, "name");
    auto &its_problem = result(problem, "problem");
    if (index >= plugins().size()) return;
    Plugin &plugin = *plugins()[index];
    its_name = plugin.name().c_str();
    if (const auto &error = plugin.problem()) its_problem = error->what();
  });
}

int gpudevice_current(gpudevice **device) {
  return guard([&] {
    auto &found = result(device, "device");
    found = &current_device();
  });
}

int gpudevice_set_current(gpudevice *device) {
  return guard([&] { set_current_device(static_cast<Device *>(device)); });
}

int gpudevice_set_order(gpudevice *const *devices, unsigned count) {
  return guard([&] {
    std::vector<Device *> order;
    for (unsigned i = 0; i < count; ++i)
      // NOLINTNEXTLINE(performance-inefficient-vector-operation): `count` may be nonsense.
      order.push_back(&unwrap((&required(devices, "devices"))[i]));
    set_device_order(std::move(order));
  });
}

int gpudevice_choose(gpudevice **device, const char *const *names, const int64_t *values,
                     unsigned count) {
  return guard([&] {
    auto &found = result(device, "device");
    std::vector<Wish> wishes;
    for (unsigned i = 0; i < count; ++i)
      // NOLINTNEXTLINE(performance-inefficient-vector-operation): `count` may be nonsense.
      wishes.push_back(
          {property_named(required_text((&required(names, "names"))[i], "a property's name")),
           (&required(values, "values"))[i]});
    found = &choose_device(wishes);
  });
}

int gpudevice_property(gpudevice *device, int property, int64_t *number, const char **text) {
  return guard([&] {
    const PropertyValue value = property_of(unwrap(device), property);
    if (number) *number = value.number;
    if (text) *text = value.text;
  });
}

int gpudevice_property_by_name(gpudevice *device, const char *name, int64_t *number,
                               const char **text) {
  int property = 0;
  const int code =
      guard([&] { property = property_named(required_text(name, "the property's name")); });
  return code != GA_NO_ERROR ? code : gpudevice_property(device, property, number, text);
}

int gpudevice_property_name(int property, const char **name) {
  return guard([&] { required(name, "name") = property_name(property); });
}

int gpudevice_flags(gpudevice *device, int *flags) {
  return guard([&] { required(flags, "flags") = unwrap(device).flags(); });
}

int gpudevice_set_flags(gpudevice *device, int flags) {
  return guard([&] { unwrap(device).set_flags(flags); });
}

int gpudevice_can_access_peer(gpudevice *device, gpudevice *peer, int *can) {
  return guard([&] {
    auto &answer = result(can, "can");
    answer = unwrap(device).reaches(unwrap(peer));
  });
}

int gpudevice_sync(gpudevice *device) {
  return guard([&] { unwrap(device).sync(); });
}

int gpudevice_reset(gpudevice *device) {
  return guard([&] { unwrap(device).reset(); });
}
