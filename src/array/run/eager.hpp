// NumPy's calls, each run by itself. Without an `out`, the result is made.
#pragma once

#include "array/ops/array.hpp"
#include "array/ops/operation.hpp"

#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace ga::array {

using ArrayOrNumber = std::variant<Number, Array>;

/// The types of an operation's operands, as resolve() takes them.
std::vector<OperandType> operand_types(std::span<const ArrayOrNumber> operands);

Array applied(const Operation &operation, std::span<const ArrayOrNumber> operands,
              const std::optional<Array> &out = {});

/// Sets each element to its position in C order.
void fill_with_positions(const Array &out);

/// `op` is a gpureduce_op.
Array reduced(int op, const Array &input, std::span<const unsigned> axes, bool keeps_axes = false,
              const std::optional<Element> &type = {}, const std::optional<Array> &out = {});

/// With no axis, the totals run through all elements in C order.
Array accumulated(int op, Array input, std::optional<unsigned> axis,
                  const std::optional<Element> &type = {}, const std::optional<Array> &out = {});

} // namespace ga::array
