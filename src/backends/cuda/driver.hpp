// The driver API, found at run time.
#pragma once

#include "backends/entry.hpp"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <gpuarray/backend_collectives.h>
#include <gpuarray/backend_interop.h>

#include <atomic>

namespace ga::cuda {

using namespace plugin;

// Each function with the version whose signature is meant.
// clang-format off
#define GPUARRAY_CUDA_FUNCTIONS(X) \
  X(cuGetErrorName, 6000) X(cuGetErrorString, 6000) X(cuDeviceGetCount, 2000) \
  X(cuDeviceGet, 2000) X(cuDeviceGetName, 2000) X(cuDeviceTotalMem, 3020) \
  X(cuDeviceGetAttribute, 2000) X(cuDeviceCanAccessPeer, 4000) X(cuDevicePrimaryCtxRetain, 7000) \
  X(cuDevicePrimaryCtxRelease, 11000) X(cuDevicePrimaryCtxSetFlags, 11000) \
  X(cuDevicePrimaryCtxGetState, 7000) X(cuCtxGetCurrent, 4000) X(cuCtxPushCurrent, 4000) \
  X(cuCtxPopCurrent, 4000) X(cuCtxGetLimit, 3010) X(cuCtxSetLimit, 3010) \
  X(cuCtxEnablePeerAccess, 4000) X(cuCtxDisablePeerAccess, 4000) \
  X(cuCtxGetStreamPriorityRange, 5050) X(cuStreamCreateWithPriority, 5050) \
  X(cuStreamDestroy, 4000) X(cuStreamGetCtx, 9020) X(cuStreamGetPriority, 5050) \
  X(cuStreamSynchronize, 2000) X(cuStreamWaitEvent, 3020) X(cuEventCreate, 2000) \
  X(cuEventRecord, 2000) X(cuEventDestroy, 4000) X(cuEventQuery, 2000) \
  X(cuEventSynchronize, 2000) X(cuEventElapsedTime, 2000) X(cuMemGetInfo, 3020) \
  X(cuMemAlloc, 3020) X(cuMemAllocManaged, 6000) X(cuMemHostAlloc, 2020) X(cuMemFree, 3020) \
  X(cuMemFreeHost, 2000) X(cuPointerGetAttributes, 7000) X(cuMemcpyHtoDAsync, 3020) \
  X(cuMemcpyDtoHAsync, 3020) X(cuMemcpyAsync, 4000) X(cuMemsetD8Async, 3020) \
  X(cuModuleLoadDataEx, 2010) X(cuModuleUnload, 2000) X(cuModuleGetFunction, 2000) \
  X(cuModuleGetGlobal, 3020) X(cuFuncGetAttribute, 2020) X(cuFuncSetAttribute, 9000) \
  X(cuFuncSetCacheConfig, 3000) X(cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
  X(cuLaunchKernel, 4000) X(cuLaunchCooperativeKernel, 9000) X(cuGraphCreate, 10000) \
  X(cuGraphDestroy, 10000) X(cuGraphAddKernelNode, 10000) X(cuGraphAddMemcpyNode, 10000) \
  X(cuGraphAddMemsetNode, 10000) X(cuGraphKernelNodeSetAttribute, 11000) \
  X(cuGraphInstantiateWithFlags, 11040) X(cuGraphExecKernelNodeSetParams, 10010) \
  X(cuGraphExecDestroy, 10000) X(cuGraphLaunch, 10000) X(cuCtxGetDevice, 2000) \
  X(cuCtxDestroy, 4000) X(cuMemGetAddressRange, 3020) X(cuIpcGetMemHandle, 4010) \
  X(cuIpcOpenMemHandle, 11000) X(cuIpcCloseMemHandle, 4010) X(cuCtxSynchronize, 2000) \
  X(cuStreamIsCapturing, 10000) X(cuStreamGetCaptureInfo, 11030) X(cuUserObjectCreate, 11030) \
  X(cuUserObjectRelease, 11030) X(cuGraphRetainUserObject, 11030) \
  X(cuThreadExchangeStreamCaptureMode, 10010)
// clang-format on

/// cuda.h renames most functions with macros, so a member is called by its plain name too.
struct Driver {
#define GPUARRAY_DECLARE(name, version) PFN_##name##_v##version name = nullptr;
  GPUARRAY_CUDA_FUNCTIONS(GPUARRAY_DECLARE)
#undef GPUARRAY_DECLARE

  // Null before CUDA 11.8.
  CUresult (*resident_clusters)(int *, CUfunction, const void *config) = nullptr;
  // Null before CUDA 12.4, whose headers the build does not need.
  CUresult (*function_count)(unsigned *, CUmodule) = nullptr;
  CUresult (*list_functions)(CUfunction *, unsigned, CUmodule) = nullptr;
  CUresult (*function_name)(const char **, CUfunction) = nullptr;
  CUresult (*param_info)(CUfunction, size_t, size_t *, size_t *) = nullptr;
  // Null before CUDA 12.5.
  CUresult (*record_context)(CUcontext, CUevent) = nullptr;
  CUresult (*hold_context)(CUcontext, CUevent) = nullptr;
};

/// Filled by start_driver(), which the core has called before it knows of any device.
inline Driver driver;
/// A build for a target does not start it.
inline std::atomic<bool> driver_has_started;

void start_driver();
/// Such as 12040, or 0 with no driver. It does not start the driver.
int driver_version();

[[noreturn]] void fail_with(CUresult result, const char *action);

inline void check(CUresult result, const char *action) {
  if (result != CUDA_SUCCESS) fail_with(result, action);
}

/// A reference to a device's primary context, or the caller's own context.
class Context {
public:
  explicit Context(CUdevice device);
  /// Borrows it, until take_over().
  Context(CUdevice device, CUcontext native)
      : device_(device), native_(native), hold_(Hold::borrowed) {}
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();

  void take_over();

  static const Context &of(ga_context context) { return *static_cast<const Context *>(context); }
  CUdevice device() const { return device_; }
  CUcontext native() const { return native_; }

private:
  enum class Hold { primary, borrowed, owned };

  CUdevice device_;
  CUcontext native_ = nullptr;
  Hold hold_ = Hold::primary;
};

/// Makes a context current, and then leaves the caller's as it was.
class Current {
public:
  explicit Current(ga_context context) {
    CUcontext current = nullptr;
    driver.cuCtxGetCurrent(&current);
    pushed_ = current != Context::of(context).native();
    if (pushed_)
      check(driver.cuCtxPushCurrent(Context::of(context).native()), "entering the context");
  }
  Current(const Current &) = delete;
  Current &operator=(const Current &) = delete;
  ~Current() {
    CUcontext popped = nullptr;
    if (pushed_) driver.cuCtxPopCurrent(&popped);
  }

private:
  bool pushed_;
};

/// While any thread captures a stream, the driver takes a wait or a poll for a mistake, and ruins
/// that capture. The library's are for work that is not part of it.
class OutsideCaptures {
public:
  OutsideCaptures() { driver.cuThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCaptures(const OutsideCaptures &) = delete;
  OutsideCaptures &operator=(const OutsideCaptures &) = delete;
  ~OutsideCaptures() { driver.cuThreadExchangeStreamCaptureMode(&mode_); }

private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

inline CUdeviceptr address_of(ga_memory memory, size_t offset = 0) {
  return reinterpret_cast<CUdeviceptr>(memory) + offset;
}

inline ga_memory memory_at(CUdeviceptr address) {
  return reinterpret_cast<ga_memory>(address); // NOLINT(performance-no-int-to-ptr)
}

int device_attribute(CUdevice device, CUdevice_attribute attribute);
/// Such as 90.
int device_capability(CUdevice device);

// Each file fills its part of the table.
void add_device_functions(ga_backend &table);
void add_stream_functions(ga_backend &table);
void add_memory_functions(ga_backend &table);
void add_compiler_functions(ga_backend &table);
void add_module_functions(ga_backend &table);
void add_kernel_functions(ga_backend &table);
const ga_graph_table &graph_table();
const ga_collectives_table &collectives_table();
const ga_interop_table &interop_table();

} // namespace ga::cuda
