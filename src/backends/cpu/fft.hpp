// The table of Fourier transforms.
#pragma once

#include <gpuarray/backend_fft.h>

namespace ga::cpu {

const ga_fft_table &fft_table();

} // namespace ga::cpu
