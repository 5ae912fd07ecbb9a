// Finds the true elements of a mask. These wait for their number.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array {

/// A vector of their positions in C order.
Array true_positions(const Array &mask);

/// Whether `selected` takes an array, which has the mask's shape, as it is.
bool is_selectable(const Array &array);

/// A vector of the array's elements in their places.
Array selected(const Array &array, const Array &mask);

/// For an array of any numbers: a row for each axis, with the indices of those that are not zero.
Array nonzero(const Array &array);

} // namespace ga::array
