// Runs a plugin's transforms, and keeps its latest plans.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array {

/// Whether one side of run_fft() may be real, under the rules of ga_fft_kind.
bool fft_takes_reals(const Context &context);

/// Over the last `rank` axes, from 1 to 3, of packed arrays. `result` starts its buffer.
void run_fft(const Array &result, const Array &source, size_t rank, bool inverse);

} // namespace ga::array
