// NumPy's indexing by arrays of integers and by masks.
#pragma once

#include "array/ops/array.hpp"

#include <span>

namespace ga::array {

/// Arrays for neighbouring axes. One of integers takes an axis, and a mask as many as it has.
struct ArrayIndex {
  std::span<const Array> arrays;
  size_t axis = 0;
  bool is_flat = false;  ///< One array of integers counts through all axes from `axis` on.
  bool is_valid = false; ///< The integers need no check, which would wait.
};

Array gathered(const Array &array, const ArrayIndex &index);

/// Broadcasts and casts `values`. Of those for one element, the last is stored.
void scatter(const Array &array, const ArrayIndex &index, const Array &values);

void scatter_add(const Array &array, const ArrayIndex &index, const Array &values);

/// For each line along `axis`, its elements at valid `positions`, which has the array's shape.
Array taken_along(const Array &array, const Array &positions, size_t axis);

/// GpuArray_take1().
void take(const Array &result, const Array &source, Array indices, bool checked);

} // namespace ga::array
