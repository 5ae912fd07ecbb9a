// Gathers rows by their indices.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array {

/// GpuArray_take1().
void take(Array result, Array source, Array indices, bool checked);

} // namespace ga::array
