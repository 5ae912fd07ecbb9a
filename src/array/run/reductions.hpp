// NumPy's reductions and running totals.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array {

void reduce(int op, const Array &output, const Array &input, std::span<const unsigned> axes);

void max_and_argmax(const Array &max, const Array &argmax, const Array &input,
                    std::span<const unsigned> axes);

void cumsum(const Array &output, const Array &input, unsigned axis);

void cumprod(const Array &output, const Array &input, unsigned axis);

} // namespace ga::array
