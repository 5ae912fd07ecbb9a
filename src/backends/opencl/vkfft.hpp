// VkFFT, whose long header is kept in a unit of its own.
#pragma once

#include <gpuarray/backend_fft.h>

namespace ga::opencl::vkfft {

struct Plan;

/// These give VkFFT's code, which is 0 for success. A plan that failed must be freed too.
int plan_new(void *queue, const ga_fft_shape &shape, Plan *&plan);
void plan_free(Plan *plan);
/// In place.
int run(Plan &plan, void *memory, bool inverse);

} // namespace ga::opencl::vkfft
