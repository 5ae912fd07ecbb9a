// NumPy's matmul.
#pragma once

#include "array/array.hpp"

namespace ga::array::blas {

Array matmul(Array a, Array b);

} // namespace ga::array::blas
