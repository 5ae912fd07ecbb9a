// The enumerations of buffer_blas.h, checked.
#pragma once

#include "api/guard.hpp"

#include <gpuarray/buffer_blas.h>

namespace ga::array::blas {

inline bool is_transposed(const cb_transpose &operation) {
  const int value = value_of(operation);
  if (value < cb_no_trans || value > cb_conj_trans)
    fail(GA_VALUE_ERROR, "{} is not a cb_transpose", value);
  return value != cb_no_trans;
}

inline bool is_row_major(const cb_order &order) {
  const int value = value_of(order);
  if (value != cb_row && value != cb_column) fail(GA_VALUE_ERROR, "{} is not a cb_order", value);
  return value == cb_row;
}

} // namespace ga::array::blas
