#include "backends/cuda/architecture.hpp"
#include "backends/cuda/driver.hpp"

#include <algorithm>

namespace ga::cuda {
namespace {

CUdevice native_device(ga_device device) {
  CUdevice native = 0;
  check(driver.cuDeviceGet(&native, static_cast<int>(device.index)), "finding the device");
  return native;
}

void platform_count(unsigned *count) {
  start_driver();
  *count = 1;
}

void device_count(unsigned, unsigned *count) {
  int devices = 0;
  check(driver.cuDeviceGetCount(&devices), "counting devices");
  *count = static_cast<unsigned>(devices);
}

void device_info(ga_device device, ga_device_info *info) {
  const CUdevice native = native_device(device);
  const auto get = [&](CUdevice_attribute attribute) {
    return static_cast<size_t>(device_attribute(native, attribute));
  };
  const int capability = device_capability(native);
  describe_units(capability, *info);
  check(driver.cuDeviceGetName(info->name, sizeof info->name, native), "naming the device");
  check(driver.cuDeviceTotalMem(&info->global_memory, native), "measuring the device");
  const int version = driver_version();
  store_text(info->platform, fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10));
  store_text(info->architecture, fmt::format("sm_{}", capability));
  info->shares_host_memory = device_attribute(native, CU_DEVICE_ATTRIBUTE_INTEGRATED);
  info->max_allocation = info->global_memory;
  info->multiprocessors = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info->warp_size = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  for (int d = 0; d < 3; ++d) {
    info->max_block[d] =
        get(static_cast<CUdevice_attribute>(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + d));
    info->max_grid[d] =
        get(static_cast<CUdevice_attribute>(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + d));
  }
  info->threads_per_block = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info->shared_per_block = std::max(get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                                    get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  info->threads_per_mp = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  info->blocks_per_mp = get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  info->registers_per_mp = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  info->shared_per_mp = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  info->shared_reserved = get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
}

CUdevice_attribute attribute_for(int property) {
  switch (property) {
  case GA_DEVICE_COMPUTE_CAPABILITY_MAJOR: return CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  case GA_DEVICE_COMPUTE_CAPABILITY_MINOR: return CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
  case GA_DEVICE_CONSTANT_MEMORY: return CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY;
  case GA_DEVICE_REGISTERS_PER_BLOCK: return CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK;
  case GA_DEVICE_MAX_TEXTURE_1D: return CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH;
  case GA_DEVICE_MAX_TEXTURE_2D_WIDTH: return CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH;
  case GA_DEVICE_MAX_TEXTURE_2D_HEIGHT: return CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT;
  case GA_DEVICE_MAX_TEXTURE_3D_WIDTH: return CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH;
  case GA_DEVICE_MAX_TEXTURE_3D_HEIGHT: return CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT;
  case GA_DEVICE_MAX_TEXTURE_3D_DEPTH: return CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH;
  case GA_DEVICE_TEXTURE_ALIGNMENT: return CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT;
  case GA_DEVICE_MAX_PITCH: return CU_DEVICE_ATTRIBUTE_MAX_PITCH;
  case GA_DEVICE_CLOCK_KHZ: return CU_DEVICE_ATTRIBUTE_CLOCK_RATE;
  case GA_DEVICE_MEMORY_CLOCK_KHZ: return CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE;
  case GA_DEVICE_MEMORY_BUS_BITS: return CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH;
  case GA_DEVICE_L2_CACHE_SIZE: return CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
  case GA_DEVICE_COMPUTE_MODE: return CU_DEVICE_ATTRIBUTE_COMPUTE_MODE;
  case GA_DEVICE_COPY_OVERLAP: return CU_DEVICE_ATTRIBUTE_GPU_OVERLAP;
  case GA_DEVICE_CONCURRENT_KERNELS: return CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS;
  case GA_DEVICE_ASYNC_ENGINES: return CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT;
  case GA_DEVICE_ECC: return CU_DEVICE_ATTRIBUTE_ECC_ENABLED;
  case GA_DEVICE_PCI_DOMAIN: return CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID;
  case GA_DEVICE_PCI_BUS: return CU_DEVICE_ATTRIBUTE_PCI_BUS_ID;
  case GA_DEVICE_PCI_DEVICE: return CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID;
  case GA_DEVICE_TCC_DRIVER: return CU_DEVICE_ATTRIBUTE_TCC_DRIVER;
  case GA_DEVICE_KERNEL_TIMEOUT: return CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT;
  case GA_DEVICE_INTEGRATED: return CU_DEVICE_ATTRIBUTE_INTEGRATED;
  case GA_DEVICE_MAPPED_HOST_MEMORY: return CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY;
  case GA_DEVICE_UNIFIED_ADDRESSING: return CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING;
  case GA_DEVICE_MANAGED_MEMORY: return CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY;
  case GA_DEVICE_STREAM_PRIORITIES: return CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED;
  case GA_DEVICE_GLOBAL_L1_CACHE: return CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED;
  case GA_DEVICE_LOCAL_L1_CACHE: return CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED;
  case GA_DEVICE_MULTI_GPU_BOARD: return CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD;
  case GA_DEVICE_MULTI_GPU_BOARD_GROUP: return CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID;
  case GA_DEVICE_COOPERATIVE_LAUNCH: return CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH;
  default: fail(GA_DEVSUP_ERROR, "CUDA has no property {}", property);
  }
}

void device_property(ga_device device, int property, int64_t *value) {
  constexpr int dlpack_cuda = 2;
  if (property == GA_DEVICE_DLPACK_TYPE || property == GA_DEVICE_PADDED_TRIPLES) {
    *value = property == GA_DEVICE_DLPACK_TYPE ? dlpack_cuda : 0;
    return;
  }
  if (property != GA_DEVICE_FREE_MEMORY && property != GA_DEVICE_MAX_STREAM_PRIORITY) {
    *value = device_attribute(native_device(device), attribute_for(property));
    return;
  }
  Context context(native_device(device));
  const Current current(&context);
  if (property == GA_DEVICE_FREE_MEMORY) {
    size_t free = 0;
    size_t total = 0;
    check(driver.cuMemGetInfo(&free, &total), "measuring free memory");
    *value = static_cast<int64_t>(free);
  } else {
    int least = 0;
    int greatest = 0;
    check(driver.cuCtxGetStreamPriorityRange(&least, &greatest), "reading the stream priorities");
    *value = -greatest;
  }
}

// The flags have the driver's own values. It always maps host memory, and refuses to be asked to.
constexpr unsigned settable_flags = CU_CTX_SCHED_MASK | CU_CTX_LMEM_RESIZE_TO_MAX;

unsigned primary_flags(CUdevice device) {
  unsigned flags = 0;
  int is_active = 0;
  check(driver.cuDevicePrimaryCtxGetState(device, &flags, &is_active),
        "reading the device's flags");
  return flags & ~static_cast<unsigned>(CU_CTX_MAP_HOST);
}

void device_flags(ga_device device, int *flags) {
  const CUdevice native = native_device(device);
  *flags =
      static_cast<int>(primary_flags(native) & settable_flags) |
      (device_attribute(native, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY) ? GA_DEVICE_FLAG_MAP_HOST
                                                                         : 0);
}

void device_set_flags(ga_device device, int flags) {
  const CUdevice native = native_device(device);
  const unsigned all =
      (primary_flags(native) & ~settable_flags) | (static_cast<unsigned>(flags) & settable_flags);
  check(driver.cuDevicePrimaryCtxSetFlags(native, all), "setting the device's flags");
}

void device_reaches(ga_device device, ga_device peer, int *does) {
  check(driver.cuDeviceCanAccessPeer(does, native_device(device), native_device(peer)),
        "asking for peer access");
}

void context_open(ga_device device, ga_context *context) {
  *context = new Context(native_device(device));
}

void context_close(ga_context context) { delete &Context::of(context); }

// The settings that are limits have the driver's own values.
void context_get(ga_context context, int setting, size_t *value) {
  const Current current(context);
  if (setting == GA_SETTING_BANK_SIZE)
    *value = 4; // Fixed since compute capability 5.0.
  else
    check(driver.cuCtxGetLimit(value, static_cast<CUlimit>(setting)), "reading the limit");
}

void context_set(ga_context context, int setting, size_t value) {
  const Current current(context);
  check(driver.cuCtxSetLimit(static_cast<CUlimit>(setting), value),
        fmt::format("setting limit {} to {}", setting, value).c_str());
}

void context_set_peer(ga_context context, ga_context peer, int enabled) {
  const Current current(context);
  CUcontext other = Context::of(peer).native();
  const CUresult result =
      enabled ? driver.cuCtxEnablePeerAccess(other, 0) : driver.cuCtxDisablePeerAccess(other);
  if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED &&
      result != CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
    check(result, "changing peer access");
}

} // namespace

void add_device_functions(ga_backend &table) {
  table.platform_count = entry<platform_count>;
  table.device_count = entry<device_count>;
  table.device_info = entry<device_info>;
  table.device_property = entry<device_property>;
  table.device_flags = entry<device_flags>;
  table.device_set_flags = entry<device_set_flags>;
  table.device_reaches = entry<device_reaches>;
  table.target_info = entry<target_info>;
  table.context_open = entry<context_open>;
  table.context_close = context_close;
  table.context_get = entry<context_get>;
  table.context_set = entry<context_set>;
  table.context_set_peer = entry<context_set_peer>;
}

} // namespace ga::cuda
