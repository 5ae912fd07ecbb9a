// NumPy's Fourier transforms, from the plain complex ones of a plugin.
#pragma once

#include "array/ops/array.hpp"

#include <span>

namespace ga::array {

/// With the meanings in fft.h.
struct Transform {
  std::span<const unsigned> axes;
  std::span<const size_t> sizes; ///< Or none.
  bool inverse = false;
  bool real = false;
  int norm = 0;
};

Array transformed(const Array &array, const Transform &transform);

} // namespace ga::array
