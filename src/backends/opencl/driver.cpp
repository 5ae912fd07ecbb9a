#include "backends/opencl/driver.hpp"

#include "backends/opencl/loader.hpp"

namespace ga::opencl {
namespace {

std::string error_name(cl_int result) {
#define GPUARRAY_NAME(name)                                                                        \
  case name: return #name;
  switch (result) {
    GPUARRAY_NAME(CL_DEVICE_NOT_AVAILABLE)
    GPUARRAY_NAME(CL_COMPILER_NOT_AVAILABLE)
    GPUARRAY_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    GPUARRAY_NAME(CL_OUT_OF_RESOURCES)
    GPUARRAY_NAME(CL_OUT_OF_HOST_MEMORY)
    GPUARRAY_NAME(CL_PROFILING_INFO_NOT_AVAILABLE)
    GPUARRAY_NAME(CL_BUILD_PROGRAM_FAILURE)
    GPUARRAY_NAME(CL_COMPILE_PROGRAM_FAILURE)
    GPUARRAY_NAME(CL_LINK_PROGRAM_FAILURE)
    GPUARRAY_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    GPUARRAY_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
    GPUARRAY_NAME(CL_INVALID_VALUE)
    GPUARRAY_NAME(CL_INVALID_OPERATION)
    GPUARRAY_NAME(CL_INVALID_COMMAND_QUEUE)
    GPUARRAY_NAME(CL_INVALID_MEM_OBJECT)
    GPUARRAY_NAME(CL_INVALID_BINARY)
    GPUARRAY_NAME(CL_INVALID_BUILD_OPTIONS)
    GPUARRAY_NAME(CL_INVALID_COMPILER_OPTIONS)
    GPUARRAY_NAME(CL_INVALID_ARG_SIZE)
    GPUARRAY_NAME(CL_INVALID_WORK_GROUP_SIZE)
    GPUARRAY_NAME(CL_INVALID_GLOBAL_WORK_SIZE)
    GPUARRAY_NAME(CL_INVALID_BUFFER_SIZE)
  default: return fmt::format("OpenCL error {}", result);
  }
#undef GPUARRAY_NAME
}

bool is_lack_of_memory(cl_int result) {
  return result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY ||
         result == CL_INVALID_BUFFER_SIZE;
}

} // namespace

void fail_with(cl_int result, const char *action) {
  fail(is_lack_of_memory(result) ? GA_MEMORY_ERROR : GA_IMPL_ERROR, "{} failed: {}", action,
       error_name(result));
}

void check_wait(cl_int result, const char *action) {
  const bool is_refusal = result == CL_INVALID_OPERATION || result == CL_INVALID_VALUE ||
                          result == CL_INVALID_MEM_OBJECT;
  if (result == CL_SUCCESS || is_refusal || is_lack_of_memory(result)) return check(result, action);
  fail(GA_RUN_ERROR,
       "work on the device failed ({} while {}), most likely by a kernel's access to an illegal "
       "address; the driver cannot recover from that, and the process must restart",
       error_name(result), action);
}

std::vector<cl::Platform> platforms() {
  std::vector<cl::Platform> found;
  const cl_int result = cl::Platform::get(&found);
  if (result != CL_PLATFORM_NOT_FOUND_KHR) check(result, "listing OpenCL platforms");
  if (found.empty()) fail(GA_NODEV_ERROR, "{}", why_no_driver());
  return found;
}

std::vector<cl::Device> devices_of(unsigned platform) {
  std::vector<cl::Device> found;
  const cl_int result = platforms().at(platform).getDevices(CL_DEVICE_TYPE_ALL, &found);
  if (result != CL_DEVICE_NOT_FOUND) check(result, "listing OpenCL devices");
  return found;
}

Device::Device(ga_device address) : native_(devices_of(address.platform).at(address.index)) {}

bool Device::has_extension(const std::string &name) const {
  return (" " + get<std::string>(CL_DEVICE_EXTENSIONS) + " ").find(" " + name + " ") !=
         std::string::npos;
}

bool Device::has_double() const {
  static const bool is_masked = [] {
    const char *value = secure_getenv("GPUARRAY_OPENCL_NO_DOUBLE");
    return value && *value && std::string_view(value) != "0";
  }();
  return !is_masked && has_extension("cl_khr_fp64");
}

bool Device::shares_memory() const {
  return later_calls().allocate_shared &&
         (find<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES).value_or(0) &
          CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
}

bool Device::has_priorities() const {
  return later_calls().make_queue && has_extension("cl_khr_priority_hints");
}

std::string Device::platform_name() const {
  return cl::Platform(get<cl_platform_id>(CL_DEVICE_PLATFORM)).getInfo<CL_PLATFORM_NAME>();
}

size_t Device::warp_size() const {
  if (has_extension("cl_nv_device_attribute_query")) return get<cl_uint>(CL_DEVICE_WARP_SIZE_NV);
  if (has_extension("cl_amd_device_attribute_query"))
    return find<cl_uint>(CL_DEVICE_WAVEFRONT_WIDTH_AMD).value_or(0);
  return 0;
}

// Saved programs hold this text, and load only where it is the same.
std::string Device::architecture() const {
  return fmt::format("{} ({}, driver {}{})", get<std::string>(CL_DEVICE_NAME),
                     get<std::string>(CL_DEVICE_VERSION), get<std::string>(CL_DRIVER_VERSION),
                     has_double() ? "" : ", no doubles");
}

Context::Context(Device device, cl::Context native)
    : device(std::move(device)), native(std::move(native)) {
  cl_int result = CL_SUCCESS;
  service = cl::CommandQueue(this->native, this->device.native(), 0, &result);
  check(result, "making a queue");
}

// rusticl 22 waits in clFinish only for work that has not been flushed.
void Context::finish(ga_stream stream, const char *action) const {
  auto *queue = static_cast<cl_command_queue>(stream);
  cl::Event last;
  if (is_rusticl) check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &last()), action);
  check_wait(clFinish(queue), action);
  if (is_rusticl) check_wait(last.wait(), action);
}

} // namespace ga::opencl
