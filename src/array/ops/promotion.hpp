// Which type operands meet in, by the rules of NumPy 2.
#pragma once

#include "array/ops/element.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace ga::array {

struct OperandType {
  Element element;
  /// A number that has only its kind, as Python's do, and takes its size from the other operands.
  /// A weak GA_LONGLONG stands for any integer past 64 bits.
  bool weak = false;
  /// One value serves all elements.
  bool repeated = false;
};

/// Such as "float32", for messages. A type that NumPy lacks keeps its name in device code.
std::string_view numpy_name(const Element &type);

/// Refuses a type that has no arithmetic.
void check_number(const Element &type);

/// The type of a complex number's parts. Any other type is its own.
Element part_of(const Element &type);

/// The smallest type that holds the values of both, or else the nearest one.
Element promoted(const Element &a, const Element &b);

/// The type that one or more operands meet in.
Element result_type(std::span<const OperandType> operands);

/// NumPy's rule "safe".
bool casts_safely(const Element &from, const Element &to);

/// NumPy's rule "same_kind", which also lets a number lose precision or range.
bool casts_within_kind(const Element &from, const Element &to);

/// What a gpureduce_op gives unless it is told otherwise. A running total has the same type.
Element reduction_type(int op, const Element &input);

/// The type that a reduction is worked out in, given the one that its caller asked for and that of
/// its output. `running` is for the running totals of a sum or a product.
Element total_type(int op, const Element &input, const std::optional<Element> &wanted,
                   const std::optional<Element> &output, bool running = false);

} // namespace ga::array
