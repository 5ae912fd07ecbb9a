#include "backends/opencl/vkfft.hpp"

#ifdef GPUARRAY_HAS_VKFFT

#include <clocale>
#include <cstdio>

// It would print a failed build, and change the locale of the whole process.
#define printf(...) 0
#define setlocale(...) (const_cast<char *>("C"))
#define CL_TARGET_OPENCL_VERSION 120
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
