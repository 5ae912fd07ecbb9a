#include "backends/opencl/fft.hpp"

#include "backends/opencl/driver.hpp"
#include "backends/opencl/vkfft.hpp"

namespace ga::opencl {
namespace fft {
namespace {

#ifdef GPUARRAY_HAS_VKFFT

struct Plan {
  cl_command_queue queue;
  size_t bytes;
  vkfft::Plan *made = nullptr;
};

void plan_new(ga_context, ga_stream stream, const ga_fft_shape *shape, void **plan, size_t *) {
  size_t bytes = shape->batch * (shape->typecode == GA_CDOUBLE ? 16 : 8);
  for (int k = 0; k < shape->rank; ++k) bytes *= shape->sizes[k];
  // Its kernels count bytes in 32 bits.
  if (bytes > UINT32_MAX)
    fail(GA_XLARGE_ERROR, "a transform on OpenCL takes less than 4 GiB; got {} bytes", bytes);
  auto *const own = new Plan{static_cast<cl_command_queue>(stream), bytes};
  *plan = own;
  if (const int code = vkfft::plan_new(stream, *shape, own->made))
    fail(GA_IMPL_ERROR, "VkFFT failed to plan a transform, with code {}", code);
}

void plan_free(ga_context, void *plan) {
  const std::unique_ptr<Plan> owned(static_cast<Plan *>(plan));
  if (owned->made) vkfft::plan_free(owned->made);
}

void run(ga_context, void *own, const ga_fft_call *call) {
  const Plan &plan = *static_cast<Plan *>(own);
  if (call->source != call->result)
    check(clEnqueueCopyBuffer(plan.queue, static_cast<cl_mem>(call->source),
                              static_cast<cl_mem>(call->result), call->source_offset, 0, plan.bytes,
                              0, nullptr, nullptr),
          "a copy");
  if (const int code = vkfft::run(*plan.made, call->result, call->inverse != 0))
    fail(GA_IMPL_ERROR, "VkFFT failed in a transform, with code {}", code);
  check_wait(clFlush(plan.queue), "starting a transform");
}

#else

void plan_new(ga_context, ga_stream, const ga_fft_shape *, void **, size_t *) {
  fail(GA_DEVSUP_ERROR,
       "Fourier transforms on OpenCL need VkFFT: install libvkfft-dev, and build gpuarray again");
}

#endif

} // namespace
} // namespace fft

const ga_fft_table &fft_table() {
  static const ga_fft_table table{sizeof table, entry<fft::plan_new>,
#ifdef GPUARRAY_HAS_VKFFT
                                  fft::plan_free, entry<fft::run>,
#else
                                  nullptr, nullptr,
#endif
                                  0};
  return table;
}

} // namespace ga::opencl
