#include "device.hpp"

#include <cstdio>
#include <sstream>
#include <vector>

namespace fake {
namespace {

struct Cards {
  std::vector<int> capabilities;
};

const std::vector<int> &cards() {
  if (lasting<Cards>().capabilities.empty()) misuse("cuInit has not been called");
  return lasting<Cards>().capabilities;
}

} // namespace

int capability(CUdevice device) {
  if (static_cast<size_t>(device) >= cards().size()) misuse("there is no device %d", device);
  return cards()[device];
}

int attribute(CUdevice device, CUdevice_attribute id) {
  const int own = capability(device);
#define ATTRIBUTE(name) case CU_DEVICE_ATTRIBUTE_##name
  // clang-format off
  switch (id) {
  ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR): return own / 10;
  ATTRIBUTE(COMPUTE_CAPABILITY_MINOR): return own % 10;
  ATTRIBUTE(PCI_BUS_ID): return device + 1;
  ATTRIBUTE(MULTIPROCESSOR_COUNT): return 132;
  ATTRIBUTE(WARP_SIZE): ATTRIBUTE(MAX_BLOCKS_PER_MULTIPROCESSOR): return 32;
  ATTRIBUTE(MAX_THREADS_PER_BLOCK): ATTRIBUTE(MAX_BLOCK_DIM_X): ATTRIBUTE(MAX_BLOCK_DIM_Y):
  ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK): return 1024;
  ATTRIBUTE(MAX_BLOCK_DIM_Z): return 64;
  ATTRIBUTE(MAX_GRID_DIM_X): return INT32_MAX;
  ATTRIBUTE(MAX_GRID_DIM_Y): ATTRIBUTE(MAX_GRID_DIM_Z): return 65535;
  ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR): return 2048;
  ATTRIBUTE(MAX_REGISTERS_PER_BLOCK): ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR):
  ATTRIBUTE(TOTAL_CONSTANT_MEMORY): return 65536;
  ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK): return 48 * 1024;
  ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN): return 227 * 1024;
  ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR): return 228 * 1024;
  ATTRIBUTE(L2_CACHE_SIZE): return 50 << 20;
  ATTRIBUTE(CAN_MAP_HOST_MEMORY): ATTRIBUTE(MANAGED_MEMORY): ATTRIBUTE(UNIFIED_ADDRESSING):
  ATTRIBUTE(CONCURRENT_KERNELS): ATTRIBUTE(COOPERATIVE_LAUNCH):
  ATTRIBUTE(STREAM_PRIORITIES_SUPPORTED): return 1;
  default: return 0;
  }
  // clang-format on
#undef ATTRIBUTE
}

DRIVER_CALL(cuInit, 2000, unsigned) {
  const Call call;
  const char *chosen = std::getenv("FAKE_CUDA_CARDS");
  std::istringstream list(chosen ? chosen : "90");
  auto &all = lasting<Cards>().capabilities;
  all.clear();
  for (int card = 0; list >> card;) all.push_back(card);
  return all.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

DRIVER_CALL(cuDeviceGetCount, 2000, int *count) {
  const Call call;
  *count = static_cast<int>(cards().size());
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDeviceGet, 2000, CUdevice *device, int ordinal) {
  const Call call;
  capability(*device = ordinal);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDeviceGetName, 2000, char *name, int size, CUdevice device) {
  const Call call;
  std::snprintf(name, size, "Fake sm_%d", capability(device));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDeviceTotalMem, 3020, size_t *bytes, CUdevice) {
  *bytes = device_memory;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDeviceGetAttribute, 2000, int *value, CUdevice_attribute id, CUdevice device) {
  const Call call;
  *value = attribute(device, id);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDeviceCanAccessPeer, 4000, int *can, CUdevice device, CUdevice peer) {
  const Call call;
  *can = device != peer && capability(device) == capability(peer);
  return CUDA_SUCCESS;
}

} // namespace fake
