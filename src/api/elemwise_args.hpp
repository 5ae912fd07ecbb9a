// The arguments of a caller's expression: their declarations, and their values in a call.
#pragma once

#include "api/array_struct.hpp"
#include "array/codegen/expression.hpp"
#include "array/codegen/walk.hpp"

#include <gpuarray/elemwise.h>

namespace ga::array {

class Declarations {
public:
  Declarations(std::span<const gpuelemwise_arg> args, bool halves_as_floats);

  const Variables &variables() const { return variables_; }

  /// The caller's struct for array `k` of the variables.
  GpuArray *array_in(void **args, size_t k) const {
    return static_cast<GpuArray *>(args[places_[k]]);
  }
  /// The arrays, checked against their declarations. An output that is to be made has no buffer.
  std::vector<Array> arrays(void **args, const Context &context, bool makes_outputs) const;
  /// The shape that the arrays from `first` on broadcast to, but for new and raw ones.
  Sizes common_shape(std::span<const Array> arrays, size_t first = 0) const;
  /// The scalars, each in whole words.
  PackedArguments scalars(void **args) const;

private:
  Variables variables_;
  std::vector<size_t> places_; ///< In the caller's list: of the arrays, then of the scalars.
};

} // namespace ga::array
