// For the functions of libgpuarray 0.7.6, whose clients know a mistake by that library's code.
#pragma once

#include "core/error.hpp"

namespace ga {

/// Runs `step`, and gives its failures of the code `ours` the code `classic`.
template <class Step>
decltype(auto) with_classic_code(int ours, int classic, Step &&step) {
  try {
    return step();
  } catch (const Error &error) {
    if (error.code() != ours) throw;
    throw Error(classic, error.what());
  }
}

template <class Step>
decltype(auto) wrong_value_is_invalid(Step &&step) {
  return with_classic_code(GA_VALUE_ERROR, GA_INVALID_ERROR, step);
}

} // namespace ga
