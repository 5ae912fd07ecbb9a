// The table of Fourier transforms.
#pragma once

#include <gpuarray/backend_fft.h>

namespace ga::opencl {

const ga_fft_table &fft_table();

} // namespace ga::opencl
