// The table of Fourier transforms.
#pragma once

#include <gpuarray/backend_fft.h>

namespace ga::cuda {

const ga_fft_table &fft_table();

} // namespace ga::cuda
