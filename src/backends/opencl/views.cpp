#include "backends/opencl/views.hpp"

#include <map>
#include <mutex>

namespace ga::opencl {
namespace {

cl::Buffer sub_buffer(cl_mem whole, size_t offset, size_t size) {
  const cl_buffer_region region{offset, size};
  cl_int result = CL_SUCCESS;
  cl::Buffer part(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result));
  check(result, "making a view");
  return part;
}

bool try_sharing(const Context &context, size_t alignment) {
  constexpr const char *action = "trying the driver's sub-buffers";
  constexpr const char *source =
#include "views.cl.inc"
      ;
  cl_int result = CL_SUCCESS;
  const cl::Program program(context.native, source, false, &result);
  check(result, action);
  check(clBuildProgram(program(), 0, nullptr, nullptr, nullptr, nullptr), action);
  cl::Kernel kernel(program, "share", &result);
  check(result, action);
  const cl::Buffer whole = new_device_buffer(context, 2 * alignment);
  const cl::Buffer part = sub_buffer(whole(), alignment, alignment);
  cl_uint sum = 0;
  check(kernel.setArg(0, whole), action);
  check(kernel.setArg(1, part), action);
  check(kernel.setArg(2, static_cast<cl_uint>(alignment / sizeof sum)), action);
  check(context.service.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1), action);
  check(context.service.enqueueReadBuffer(whole, CL_TRUE, alignment, sizeof sum, &sum), action);
  return sum == 7;
}

// OpenCL lets a driver keep a sub-buffer as a copy, which one launch could then write apart from
// its parent. No query tells, so each device is tried once.
bool sub_buffers_share_memory(const Context &context, size_t alignment) {
  static std::mutex mutex;
  static auto &tried = *new std::map<cl_device_id, bool>;
  const std::lock_guard lock(mutex);
  cl_device_id device = context.device.native()();
  if (!tried.contains(device)) tried.emplace(device, try_sharing(context, alignment));
  return tried.at(device);
}

} // namespace

void memory_view(ga_context handle, ga_memory memory, size_t offset, size_t size, ga_memory *view) {
  const Context &context = Context::of(handle);
  const size_t alignment = context.device.get<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (offset % alignment != 0)
    fail(GA_UNALIGNED_ERROR,
         "a view starts at byte {}, and this OpenCL device needs a multiple of {}", offset,
         alignment);
  if (!sub_buffers_share_memory(context, alignment))
    fail(GA_DEVSUP_ERROR,
         "a view starts at byte {}, and this OpenCL driver would keep it as a copy, apart from its "
         "buffer; pass the whole buffer and an offset",
         offset);
  cl::Buffer part = sub_buffer(static_cast<cl_mem>(memory), offset, size);
  *view = std::exchange(part(), nullptr);
}

} // namespace ga::opencl
