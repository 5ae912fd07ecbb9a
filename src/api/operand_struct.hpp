// From the caller's gpuoperand and gpuindex to the library's own.
#pragma once

#include "api/array_struct.hpp"
#include "array/ops/index.hpp"
#include "array/run/eager.hpp"

#include <gpuarray/operations.h>

namespace ga::array {

ArrayOrNumber unwrap(const gpuoperand &operand);

SmallVector<IndexItem> unwrap(std::span<const gpuindex> items);

} // namespace ga::array
