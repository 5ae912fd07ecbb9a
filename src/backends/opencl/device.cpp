#include "backends/opencl/clblast.hpp"
#include "backends/opencl/driver.hpp"

#include <algorithm>
#include <memory>

namespace ga::opencl {
namespace {

// Queries of NVIDIA's that its drivers answer and the headers do not name.
constexpr cl_device_info nv_async_engines = 0x4007;
constexpr cl_device_info nv_pci_bus = 0x4008;
constexpr cl_device_info nv_pci_slot = 0x4009;
constexpr cl_device_info nv_pci_domain = 0x400A;

void platform_count(unsigned *count) { *count = static_cast<unsigned>(platforms().size()); }

void device_count(unsigned platform, unsigned *count) {
  *count = static_cast<unsigned>(devices_of(platform).size());
}

// llvmpipe guards against shaders that never end, and gives no sign when it cuts one short. Mesa 25
// does not.
size_t loop_limit(const Device &device) {
  const bool has_guard =
      device.get<std::string>(CL_DEVICE_NAME).starts_with("llvmpipe") &&
      std::strtol(device.get<std::string>(CL_DRIVER_VERSION).c_str(), nullptr, 10) < 25;
  return has_guard ? UINT16_MAX : 0;
}

void device_info(ga_device address, ga_device_info *info) {
  const Device device(address);
  const auto type = device.get<cl_device_type>(CL_DEVICE_TYPE);
  store_text(info->name, device.get<std::string>(CL_DEVICE_NAME));
  store_text(info->platform, device.platform_name());
  // Its programs share one context of LLVM's, with no lock, and the core builds several at once.
  if (device.platform_name() == "Oclgrind") plugin::takes_one_call_at_a_time = true;
  store_text(info->architecture, device.architecture());
  store_text(info->binary_id, device.architecture());
  info->kind = type & CL_DEVICE_TYPE_GPU   ? GA_KIND_GPU
               : type & CL_DEVICE_TYPE_CPU ? GA_KIND_CPU
                                           : GA_KIND_OTHER;
  info->has_double = device.has_double();
  info->shares_host_memory = static_cast<int>(device.get<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY));
  info->global_memory = device.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  info->max_allocation = device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info->multiprocessors = device.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
  info->warp_size = device.warp_size();
  info->threads_per_block = device.get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  info->shared_per_block = device.get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  info->loop_limit = loop_limit(device);
  const auto block = device.get<std::vector<size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  // OpenCL bounds only the number of threads, but drivers count blocks in 32 bits, and NVIDIA's has
  // the grid of CUDA.
  const size_t most_threads = SIZE_MAX >> (64 - device.get<cl_uint>(CL_DEVICE_ADDRESS_BITS));
  const bool is_nvidia = device.has_extension("cl_nv_device_attribute_query");
  for (size_t d = 0; d < 3; ++d) {
    info->max_block[d] = d < block.size() ? block[d] : 1;
    info->max_grid[d] = std::min<size_t>(is_nvidia && d > 0 ? UINT16_MAX : INT32_MAX,
                                         most_threads / info->max_block[d]);
  }
}

std::optional<int64_t> pci_number(const Device &device, int property) {
  const auto field = static_cast<size_t>(property - GA_DEVICE_PCI_DOMAIN);
  if (device.has_extension("cl_khr_pci_bus_info"))
    if (const auto numbers = device.find<std::array<cl_uint, 4>>(CL_DEVICE_PCI_BUS_INFO_KHR))
      return (*numbers)[field];
  if (!device.has_extension("cl_nv_device_attribute_query")) return std::nullopt;
  return device.find<cl_uint>(std::array{nv_pci_domain, nv_pci_bus, nv_pci_slot}[field]);
}

std::optional<int64_t> property_value(const Device &device, int property) {
  using Value = std::optional<int64_t>;
  constexpr int dlpack_opencl = 4;
  const auto nvidia = [&](cl_device_info name) -> Value {
    return device.has_extension("cl_nv_device_attribute_query") ? device.find<cl_uint>(name)
                                                                : std::nullopt;
  };
  const auto image = [&](cl_device_info name) -> Value {
    return device.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) ? device.find<size_t>(name) : std::nullopt;
  };
  switch (property) {
  case GA_DEVICE_COMPUTE_CAPABILITY_MAJOR: return nvidia(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  case GA_DEVICE_COMPUTE_CAPABILITY_MINOR: return nvidia(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  case GA_DEVICE_REGISTERS_PER_BLOCK: return nvidia(CL_DEVICE_REGISTERS_PER_BLOCK_NV);
  case GA_DEVICE_COPY_OVERLAP: return nvidia(CL_DEVICE_GPU_OVERLAP_NV);
  case GA_DEVICE_KERNEL_TIMEOUT: return nvidia(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV);
  case GA_DEVICE_ASYNC_ENGINES: return nvidia(nv_async_engines);
  case GA_DEVICE_CONSTANT_MEMORY: return device.get<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
  // A 1-D image has the limit of a 2-D one's width.
  case GA_DEVICE_MAX_TEXTURE_1D:
  case GA_DEVICE_MAX_TEXTURE_2D_WIDTH: return image(CL_DEVICE_IMAGE2D_MAX_WIDTH);
  case GA_DEVICE_MAX_TEXTURE_2D_HEIGHT: return image(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  case GA_DEVICE_MAX_TEXTURE_3D_WIDTH: return image(CL_DEVICE_IMAGE3D_MAX_WIDTH);
  case GA_DEVICE_MAX_TEXTURE_3D_HEIGHT: return image(CL_DEVICE_IMAGE3D_MAX_HEIGHT);
  case GA_DEVICE_MAX_TEXTURE_3D_DEPTH: return image(CL_DEVICE_IMAGE3D_MAX_DEPTH);
  case GA_DEVICE_CLOCK_KHZ:
    return int64_t{1000} * device.get<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  case GA_DEVICE_ECC: return device.get<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT);
  case GA_DEVICE_PCI_DOMAIN:
  case GA_DEVICE_PCI_BUS:
  case GA_DEVICE_PCI_DEVICE: return pci_number(device, property);
  case GA_DEVICE_INTEGRATED: return device.get<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY);
  case GA_DEVICE_MAPPED_HOST_MEMORY:
  case GA_DEVICE_MANAGED_MEMORY: return device.shares_memory();
  case GA_DEVICE_STREAM_PRIORITIES:
  case GA_DEVICE_MAX_STREAM_PRIORITY: return device.has_priorities();
  case GA_DEVICE_DLPACK_TYPE: return dlpack_opencl;
  case GA_DEVICE_PADDED_TRIPLES: return 1;
  default: return std::nullopt;
  }
}

void device_property(ga_device address, int property, int64_t *value) {
  const auto found = property_value(Device(address), property);
  if (!found) fail(GA_DEVSUP_ERROR, "OpenCL has no property {}", property);
  *value = *found;
}

void context_open(ga_device address, ga_context *context) {
  const Device device(address);
  cl_int result = CL_SUCCESS;
  const cl::Context native(device.native(), nullptr, nullptr, nullptr, &result);
  check(result, "opening the device");
  *context = new Context(device, native);
}

void context_close(ga_context handle) {
  const std::unique_ptr<const Context> context(&Context::of(handle));
  if (context->has_blas_programs) quiet_entry<clblast::clear_cache>();
}

void context_get(ga_context context, int setting, size_t *value) {
  if (setting != GA_SETTING_PRINTF_BUFFER_SIZE)
    fail(GA_DEVSUP_ERROR, "of the limits, OpenCL has only the printf buffer");
  *value = Context::of(context).device.get<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE);
}

} // namespace

std::vector<std::string> dialect_macros(const Device &device) {
  size_t warp = device.warp_size();
  if (warp == 0)
    warp = device.find<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE).value_or(1);
  std::vector<std::string> macros{fmt::format("-D__GA_WARP_SIZE={}", warp)};
  if (device.is_rusticl()) macros.emplace_back("-D__GA_MESA");
  return macros;
}

void add_device_functions(ga_backend &table) {
  table.platform_count = entry<platform_count>;
  table.device_count = entry<device_count>;
  table.device_info = entry<device_info>;
  table.device_property = entry<device_property>;
  table.context_open = entry<context_open>;
  table.context_close = context_close;
  table.context_get = entry<context_get>;
}

} // namespace ga::opencl
