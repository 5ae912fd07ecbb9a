// The library's own kernels for products. They take any strides, and 64-bit sizes.
#pragma once

#include "array/blas/product.hpp"

namespace ga::array::blas {

/// The operands are aligned, and the result overlaps neither input.
void multiply_with_kernels(const Product &product);

/// Whether multiply_at_offsets() can do products like this one.
bool tiles_can_multiply(const Product &product);

/// Queues `count` products like `model`, which is not complex. Their offsets, in elements, are
/// 64-bit words of `offsets`: from the word `first` on those of c, then those of a, then of b.
void multiply_at_offsets(const Product &model, Buffer &offsets, size_t first, size_t count);

} // namespace ga::array::blas
