// Tells CUDA C++ from OpenCL C, for a device that takes both.
#pragma once

#include "core/compile/unit.hpp"

#include <span>

namespace ga {

enum class Guess : char {
  own, ///< The language of the device.
  cuda,
  either ///< It has kernels in both spellings, and the preprocessor decides.
};

/// By the kernels in the user's text.
Guess guess_language(std::span<const Unit> units);

} // namespace ga
