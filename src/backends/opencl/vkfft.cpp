#include "backends/opencl/vkfft.hpp"

#ifdef GPUARRAY_HAS_VKFFT

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <clocale>
#include <cstdio>

namespace {

/// Gives a CPU the limits of a small GPU. VkFFT fills those that it is told, and PoCL keeps a whole
/// block's variables on one stack, which thousands of threads overflow.
cl_int modest_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                          size_t *size_given) {
  cl_device_type type = 0;
  clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
  const cl_int status = clGetDeviceInfo(device, name, size, value, size_given);
  if (status != CL_SUCCESS || !value || !(type & CL_DEVICE_TYPE_CPU)) return status;
  const auto limit = [&]<class Number>(Number most) {
    for (size_t k = 0; k < size / sizeof most; ++k)
      static_cast<Number *>(value)[k] = std::min(static_cast<Number *>(value)[k], most);
  };
  if (name == CL_DEVICE_LOCAL_MEM_SIZE) limit(cl_ulong{32} << 10);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE || name == CL_DEVICE_MAX_WORK_ITEM_SIZES)
    limit(size_t{256});
  return status;
}

} // namespace

// It would print a failed build, and change the locale of the whole process.
#define printf(...) 0
#define setlocale(...) (const_cast<char *>("C"))
#define clGetDeviceInfo modest_device_info
#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace ga::opencl::vkfft {

/// VkFFT keeps the addresses of these handles.
struct Plan {
  cl_command_queue queue = nullptr;
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_mem memory = nullptr;
  uint64_t bytes = 0;
  VkFFTApplication application{};
  bool is_made = false;
};

int plan_new(void *queue, const ga_fft_shape &shape, Plan *&plan) {
  plan = new Plan{static_cast<cl_command_queue>(queue)};
  clGetCommandQueueInfo(plan->queue, CL_QUEUE_DEVICE, sizeof(void *), &plan->device, nullptr);
  clGetCommandQueueInfo(plan->queue, CL_QUEUE_CONTEXT, sizeof(void *), &plan->context, nullptr);
  VkFFTConfiguration wanted{};
  wanted.doublePrecision = shape.typecode == GA_CDOUBLE;
  plan->bytes = shape.batch * (wanted.doublePrecision ? 16 : 8);
  wanted.FFTdim = static_cast<uint64_t>(shape.rank);
  for (int k = 0; k < shape.rank; ++k)
    plan->bytes *= wanted.size[k] = shape.sizes[shape.rank - 1 - k];
  wanted.numberBatches = shape.batch;
  // Without tables it takes the device's quick sines, which can be far off.
  wanted.useLUT = 1;
  wanted.device = &plan->device;
  wanted.context = &plan->context;
  wanted.buffer = &plan->memory;
  wanted.bufferSize = &plan->bytes;

  // It writes numbers into source code.
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t callers = uselocale(plain);
  const VkFFTResult result = initializeVkFFT(&plan->application, wanted);
  uselocale(callers);
  plan->is_made = result == VKFFT_SUCCESS;
  // It takes its own limit, 2^64 - 1, through a double, and the way back is undefined.
  for (uint64_t &most : plan->application.configuration.maxComputeWorkGroupCount)
    most = uint64_t{1} << 62;
  return result;
}

void plan_free(Plan *plan) {
  if (plan->is_made) deleteVkFFT(&plan->application);
  delete plan;
}

int run(Plan &plan, void *memory, bool inverse) {
  plan.memory = static_cast<cl_mem>(memory);
  VkFFTLaunchParams launch{};
  launch.commandQueue = &plan.queue;
  return VkFFTAppend(&plan.application, inverse ? 1 : -1, &launch);
}

} // namespace ga::opencl::vkfft

#endif
