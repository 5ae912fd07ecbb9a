// The enumerations of buffer_blas.h, of which a caller may pass any value.
#pragma once

#include "core/error.hpp"

#include <gpuarray/buffer_blas.h>

namespace ga::array::blas {

inline bool is_transposed(int transpose) {
  if (transpose < cb_no_trans || transpose > cb_conj_trans)
    fail(GA_VALUE_ERROR, "{} is not a cb_transpose", transpose);
  return transpose != cb_no_trans;
}

inline bool is_row_major(int order) {
  if (order != cb_row && order != cb_column) fail(GA_VALUE_ERROR, "{} is not a cb_order", order);
  return order == cb_row;
}

} // namespace ga::array::blas
