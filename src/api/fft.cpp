#include "array/algorithms/fft.hpp"
#include "api/array_struct.hpp"

#include <gpuarray/fft.h>

using namespace ga;
using namespace ga::array;

int GpuArray_fft(GpuArray *res, const GpuArray *a, unsigned int count, const unsigned int *axes,
                 const size_t *sizes, int flags, int norm) {
  return guard_new(res, [&] {
    if (flags & ~(GA_FFT_INVERSE | GA_FFT_REAL))
      fail(GA_VALUE_ERROR, "the flags {} have a bit that is not a GA_FFT_ one", flags);
    if (norm < GA_FFT_NORM_BACKWARD || norm > GA_FFT_NORM_FORWARD)
      fail(GA_VALUE_ERROR, "{} is not a gpufft_norm", norm);
    check_rank(count);
    return transformed(unwrap(a, "the array"),
                       {listed(axes, count, "axes"), listed(sizes, sizes ? count : 0, "sizes"),
                        (flags & GA_FFT_INVERSE) != 0, (flags & GA_FFT_REAL) != 0, norm});
  });
}
