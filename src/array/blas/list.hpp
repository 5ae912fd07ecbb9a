// Products of one shape, whose operands may lie anywhere.
#pragma once

#include "array/blas/product.hpp"

namespace ga::array::blas {

struct Place {
  Buffer *buffer;
  size_t offset; ///< In elements.
};

/// In the order of Product::operands().
using Entry = std::array<Place, 3>;

/// Checks all the entries, and queues them as if they ran one after another. `model` is one
/// product with offsets of 0 and no negative stride, in the buffers of the first entry.
void multiply_list(Product model, std::span<const Entry> entries);

} // namespace ga::array::blas
