// Chooses between the vendor's library and the library's own kernels.
#pragma once

#include "array/blas/product.hpp"

namespace ga::array::blas {

/// Checks the product, and queues it. Its operands may have any layout, and may overlap.
void multiply(Product product, bool may_copy = true);

} // namespace ga::array::blas
