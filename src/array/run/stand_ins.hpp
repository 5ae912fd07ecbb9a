// Copies that take the place of operands which a kernel cannot use where they are.
#pragma once

#include "array/codegen/expression.hpp"
#include "array/ops/array.hpp"

namespace ga::array {

/// False only if the two have no byte in common.
bool may_share_bytes(const Array &a, const Array &b);

/// Replaces arrays that are not aligned, and one of any two whose overlap would change the result.
class StandIns {
public:
  /// `in_step` says that an output's element is written only after the inputs' elements of the
  /// same index are read, so that an output may be one of the inputs.
  StandIns(std::span<Array> arrays, std::span<const Variable> variables, bool in_step);

  /// Copies the outputs to where they belong, once the kernel is queued.
  void write_back() const;

private:
  void replace(Array &array, const Variable &variable);

  std::vector<std::pair<Array, Array>> outputs_; ///< Each with its stand-in.
};

} // namespace ga::array
