#include "module.hpp"

#include "device.hpp"
#include "memory.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

namespace fake {
namespace {

int limit(const Owner &owner, CUdevice_attribute id) {
  return attribute(owner.context().device, id);
}

/// Each of four files has 16,384 registers, and a thread's come in eights.
int resident_warps(int registers) { return 64 / ((registers + 7) / 8) * 4; }

} // namespace

int Function::resident_blocks(size_t threads, size_t dynamic_shared) const {
  if (threads == 0 || threads > size_t(max_threads) ||
      dynamic_shared > size_t(dynamic_shared_limit))
    return 0;
  const int warps = static_cast<int>(threads + 31) / 32;
  const int shared = shared_bytes + static_cast<int>(dynamic_shared) +
                     limit(owner, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  return std::min({limit(owner, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
                   limit(owner, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32 / warps,
                   resident_warps(registers) / warps,
                   limit(owner, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) /
                       ((shared + 127) / 128 * 128)});
}

size_t Function::blocks_on_device(size_t threads, size_t dynamic_shared) const {
  const size_t each = resident_blocks(threads, dynamic_shared);
  const size_t multiprocessors = limit(owner, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  if (cluster_blocks() == 0) return each * multiprocessors;
  if (cluster_blocks() > (allows_large_cluster ? 16U : 8U)) return 0;
  // An H100 holds no more than eight blocks of clusters on a multiprocessor.
  return std::min<size_t>(each, 8) * multiprocessors / cluster_blocks() * cluster_blocks();
}

DRIVER_CALL(cuModuleLoadDataEx, 2010, CUmodule *handle, const void *bytes, unsigned, CUjit_option *,
            void **) {
  const Call call;
  const int own = capability(current().device);
  const auto *image = static_cast<const char *>(bytes);
  if (std::strncmp(image, ELFMAG, SELFMAG) != 0) return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
  const Cubin cubin(image);
  if (cubin.capability / 10 != own / 10 || cubin.capability > own)
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  Module &module = Handles<Module>::at(*handle = Handles<Module>::add({}));
  module.constant_bytes = cubin.constant_bytes;
  for (auto [name, facts] : cubin.kernels) {
    facts.max_threads = std::min(facts.max_threads, resident_warps(facts.registers) * 32);
    const int room =
        limit(module.owner, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK) - facts.shared_bytes;
    module.functions[name] = Handles<Function>::add({facts, name, *handle, module.owner, room});
  }
  for (const auto &[name, first] : cubin.variables) {
    const CUdeviceptr address = module.variables[name] = allocate(Place::variable, first.size());
    first.copy(block_at(address)->second.bytes, first.size());
  }
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuModuleUnload, 2000, CUmodule handle) {
  const Call call;
  const Module &module = use<Module>(handle);
  module.code.check_idle();
  for (const auto &[name, function] : module.functions) destroy<Function>(function);
  for (const auto &[name, address] : module.variables) release(address, {Place::variable});
  return destroy<Module>(handle);
}

DRIVER_CALL(cuModuleGetFunction, 2000, CUfunction *function, CUmodule module, const char *name) {
  const Call call;
  if (!use<Module>(module).functions.contains(name)) return CUDA_ERROR_NOT_FOUND;
  *function = use<Module>(module).functions[name];
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuModuleGetGlobal, 3020, CUdeviceptr *address, size_t *size, CUmodule module,
            const char *name) {
  const Call call;
  if (!use<Module>(module).variables.contains(name)) return CUDA_ERROR_NOT_FOUND;
  *address = use<Module>(module).variables[name];
  *size = block_at(*address)->second.size;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuFuncGetAttribute, 2020, int *value, CUfunction_attribute id, CUfunction handle) {
  const Call call;
  const Function &function = use<Function>(handle);
  switch (id) {
  case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = function.max_threads; break;
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = function.shared_bytes; break;
  case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
    *value = use<Module>(function.module).constant_bytes;
    break;
  case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = function.local_bytes; break;
  case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = function.registers; break;
  case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
    *value = function.dynamic_shared_limit;
    break;
#if CUDA_VERSION >= 11080
  case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: *value = function.has_explicit_cluster; break;
  case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
  case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
  case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
    *value = static_cast<int>(function.cluster[id - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH]);
    break;
#endif
  default: *value = 0;
  }
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuFuncSetAttribute, 9000, CUfunction handle, CUfunction_attribute id, int value) {
  const Call call;
  Function &function = use<Function>(handle);
#if CUDA_VERSION >= 11080
  if (id == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
    function.allows_large_cluster = value;
#endif
  if (id != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return CUDA_SUCCESS;
  if (value + function.shared_bytes >
      limit(function.owner, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN))
    misuse("%d bytes of dynamic shared memory and %d of static are more than a block has", value,
           function.shared_bytes);
  function.dynamic_shared_limit = value;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuFuncSetCacheConfig, 3000, CUfunction function, CUfunc_cache) {
  const Call call;
  use<Function>(function);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050, int *blocks, CUfunction function,
            int threads, size_t shared) {
  const Call call;
  *blocks = use<Function>(function).resident_blocks(threads, shared);
  return CUDA_SUCCESS;
}

#if CUDA_VERSION >= 11080
DRIVER_CALL(cuOccupancyMaxActiveClusters, 11070, int *clusters, CUfunction handle,
            const CUlaunchConfig *config) {
  const Call call;
  const Function &function = use<Function>(handle);
  if (function.cluster_blocks() == 0) misuse("%s has no clusters", function.name.c_str());
  const auto &cluster = function.cluster;
  if (!function.counts_clusters && (config->gridDimX % cluster[0] ||
                                    config->gridDimY % cluster[1] || config->gridDimZ % cluster[2]))
    return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  const size_t threads = size_t{config->blockDimX} * config->blockDimY * config->blockDimZ;
  *clusters = static_cast<int>(function.blocks_on_device(threads, config->sharedMemBytes) /
                               function.cluster_blocks());
  return CUDA_SUCCESS;
}
#endif

#if CUDA_VERSION >= 12040
DRIVER_CALL(cuModuleGetFunctionCount, 12040, unsigned *count, CUmodule module) {
  const Call call;
  *count = use<Module>(module).functions.size();
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuModuleEnumerateFunctions, 12040, CUfunction *functions, unsigned room,
            CUmodule module) {
  const Call call;
  for (const auto &[name, function] : use<Module>(module).functions)
    if (room != 0) --room, *functions++ = function;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuFuncGetName, 12030, const char **name, CUfunction function) {
  const Call call;
  *name = use<Function>(function).name.c_str();
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuFuncGetParamInfo, 12040, CUfunction handle, size_t index, size_t *offset,
            size_t *size) {
  const Call call;
  const Function &function = use<Function>(handle);
  if (index >= function.param_sizes.size()) return CUDA_ERROR_INVALID_VALUE;
  *offset = function.param_offsets[index];
  *size = function.param_sizes[index];
  return CUDA_SUCCESS;
}
#endif

} // namespace fake
