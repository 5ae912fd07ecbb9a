#include "backends/cuda/driver.hpp"

#include <dlfcn.h>

namespace ga::cuda {
namespace {

template <class Function>
Function driver_symbol(const char *name) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  return library ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
}

bool ruins_the_process(CUresult result) {
  switch (static_cast<int>(result)) {
  case 226: // CONTAINED, TENSOR_MEMORY_LEAK and MPS_CLIENT_TERMINATED, which older headers lack.
  case 721:
  case 810:
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_LAUNCH_TIMEOUT:
  case CUDA_ERROR_ASSERT:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
  case CUDA_ERROR_MISALIGNED_ADDRESS:
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
  case CUDA_ERROR_INVALID_PC:
  case CUDA_ERROR_LAUNCH_FAILED: return true;
  default: return false;
  }
}

int error_code(CUresult result) {
  switch (result) {
  case CUDA_ERROR_OUT_OF_MEMORY: return GA_MEMORY_ERROR;
  case CUDA_ERROR_INVALID_VALUE: return GA_VALUE_ERROR;
  case CUDA_ERROR_NO_DEVICE:
  case CUDA_ERROR_STUB_LIBRARY: return GA_NODEV_ERROR;
  case CUDA_ERROR_NOT_SUPPORTED:
  case CUDA_ERROR_UNSUPPORTED_LIMIT:
  case CUDA_ERROR_PEER_ACCESS_UNSUPPORTED: return GA_DEVSUP_ERROR;
  default: return GA_IMPL_ERROR;
  }
}

} // namespace

int driver_version() {
  int version = 0;
  const auto get = driver_symbol<PFN_cuDriverGetVersion_v2020>("cuDriverGetVersion");
  return get && get(&version) == CUDA_SUCCESS ? version : 0;
}

void start_driver() {
  const auto init = driver_symbol<PFN_cuInit_v2000>("cuInit");
  if (!init)
    fail(GA_LOAD_ERROR, "the NVIDIA driver is missing ({}); install it to use CUDA", dlerror());
  const CUresult started = init(0);
  if (started == CUDA_ERROR_STUB_LIBRARY)
    fail(GA_NODEV_ERROR,
         "libcuda.so.1 is the toolkit's stub; install the NVIDIA driver to use CUDA");
  if (started == CUDA_ERROR_NO_DEVICE)
    fail(GA_NODEV_ERROR,
         "the NVIDIA driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  if (started != CUDA_SUCCESS)
    fail(GA_LOAD_ERROR,
         "the NVIDIA driver did not start (CUresult {}); check nvidia-smi, and that this process "
         "was not "
         "made by fork from one that used CUDA",
         static_cast<int>(started));
  const auto get = driver_symbol<PFN_cuGetProcAddress_v11030>("cuGetProcAddress");
  const auto find = [&]<class Function>(Function &function, const char *name, int version) {
    void *address = nullptr;
    if (get) get(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM);
    function = reinterpret_cast<Function>(address);
    return address != nullptr;
  };
#define GPUARRAY_FIND(name, version)                                                               \
  if (!find(driver.name, #name, version))                                                          \
    fail(GA_LOAD_ERROR, "the NVIDIA driver lacks {}; install one for CUDA 11.4 or later", #name);
  GPUARRAY_CUDA_FUNCTIONS(GPUARRAY_FIND)
#undef GPUARRAY_FIND
  find(driver.resident_clusters, "cuOccupancyMaxActiveClusters", 11070);
  find(driver.function_count, "cuModuleGetFunctionCount", 12040);
  find(driver.list_functions, "cuModuleEnumerateFunctions", 12040);
  find(driver.function_name, "cuFuncGetName", 12030);
  find(driver.param_info, "cuFuncGetParamInfo", 12040);
  find(driver.record_context, "cuCtxRecordEvent", 12050);
  find(driver.hold_context, "cuCtxWaitEvent", 12050);
  driver_has_started = true;
}

void fail_with(CUresult result, const char *action) {
  const char *name = nullptr;
  const char *text = nullptr;
  driver.cuGetErrorName(result, &name);
  driver.cuGetErrorString(result, &text);
  const std::string cause = name && text ? fmt::format("{} ({})", text, name)
                                         : fmt::format("CUresult {}", static_cast<int>(result));
  if (ruins_the_process(result))
    fail(GA_RUN_ERROR,
         "a kernel failed: {}; CUDA cannot recover from this, and the process must restart", cause);
  fail(error_code(result), "{} failed: {}", action, cause);
}

Context::Context(CUdevice device) : device_(device) {
  check(driver.cuDevicePrimaryCtxRetain(&native_, device), "opening the device");
}

Context::~Context() {
  if (hold_ == Hold::primary) driver.cuDevicePrimaryCtxRelease(device_);
  if (hold_ == Hold::owned) driver.cuCtxDestroy(native_);
}

void Context::take_over() {
  unsigned flags = 0;
  int is_active = 0;
  check(driver.cuDevicePrimaryCtxGetState(device_, &flags, &is_active), "inspecting the device");
  hold_ = is_active && Context(device_).native_ == native_ ? Hold::primary : Hold::owned;
}

int device_attribute(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  check(driver.cuDeviceGetAttribute(&value, attribute, device), "reading a device attribute");
  return value;
}

int device_capability(CUdevice device) {
  return 10 * device_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         device_attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

} // namespace ga::cuda
