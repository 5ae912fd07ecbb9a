// NumPy's matmul.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array::blas {

Array matmul(Array a, Array b);

} // namespace ga::array::blas
