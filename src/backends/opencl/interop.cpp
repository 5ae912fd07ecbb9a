#include "backends/opencl/driver.hpp"

namespace ga::opencl {
namespace {

ga_device address_of(const cl::Device &wanted) {
  const auto all = platforms();
  for (unsigned platform = 0; platform < all.size(); ++platform) {
    if (all[platform]() != wanted.getInfo<CL_DEVICE_PLATFORM>()) continue;
    const auto devices = devices_of(platform);
    for (unsigned index = 0; index < devices.size(); ++index)
      if (devices[index]() == wanted()) return {platform, index};
  }
  fail(GA_VALUE_ERROR, "the cl_context is on a sub-device, and only whole devices can be used");
}

void context_wrap(void *handle, ga_device *address, ga_context *context) {
  if (!handle) fail(GA_VALUE_ERROR, "the cl_context is NULL");
  const cl::Context native(static_cast<cl_context>(handle), true);
  std::vector<cl::Device> devices;
  check(native.getInfo(CL_CONTEXT_DEVICES, &devices), "inspecting the cl_context");
  if (devices.size() != 1)
    fail(GA_VALUE_ERROR, "the cl_context has {} devices, and must have one", devices.size());
  *address = address_of(devices[0]);
  *context = new Context(Device(*address), native);
}

void memory_retain(ga_context, ga_memory memory, size_t *size) {
  auto *native = static_cast<cl_mem>(memory);
  check(clGetMemObjectInfo(native, CL_MEM_SIZE, sizeof *size, size, nullptr),
        "inspecting the cl_mem");
  check(clRetainMemObject(native), "retaining the cl_mem");
}

} // namespace

const ga_interop_table &interop_table() {
  static constexpr ga_interop_table table = [] {
    ga_interop_table made{};
    made.struct_size = sizeof made;
    made.context_wrap = entry<context_wrap>;
    made.memory_retain = entry<memory_retain>;
    return made;
  }();
  return table;
}

} // namespace ga::opencl
