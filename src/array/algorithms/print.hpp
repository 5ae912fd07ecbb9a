// Arrays as text.
#pragma once

#include "array/ops/array.hpp"

#include <cstdio>

namespace ga::array {

/// In C order, one on each line.
void print_elements(std::FILE *file, const Array &array);

} // namespace ga::array
