// The enumerations of buffer_blas.h. C may pass any value, which C++ must not load as the enum.
#pragma once

#include "core/error.hpp"

#include <gpuarray/buffer_blas.h>

#include <cstring>

namespace ga::array::blas {

int value_of(const auto &option) {
  int value = 0;
  std::memcpy(&value, &option, sizeof value);
  return value;
}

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
