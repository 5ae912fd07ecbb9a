// The elementwise operations: their names, the types that they take and give, and their formulas.
#pragma once

#include "array/ops/number.hpp"

#include <array>
#include <span>
#include <string_view>

namespace ga::array {

inline constexpr size_t max_arity = 4;

/// How an operation's types follow from those of its operands.
enum class Typing : std::uint8_t {
  common,     ///< The first type that holds all operands, and that has a formula.
  no_bools,   ///< The same, but bools alone are refused.
  quotient,   ///< The same, but bools and integers become doubles.
  power,      ///< The same, and an integer exponent is not negative.
  part,       ///< The same, and the result of complex numbers is real.
  test,       ///< The same, and the result is a bool.
  comparison, ///< A test that is exact for any two integers.
  logic,      ///< Operands and result are bools.
  choice      ///< The first operand is a bool, and the others meet.
};

/// An expression of `a` to `d`, which have the type T. U is an unsigned type whose overflow
/// is defined, R is the type of T's parts, and the functions np_* are in device/formulas_*.cluda.
struct Formula {
  std::string_view kinds; ///< NumPy's letters: b, i, u, f and c.
  std::string_view code;
};

/// A row of the table. Its address identifies it.
struct Operation {
  std::string_view name;
  size_t arity;
  Typing typing;
  std::array<Formula, 4> formulas;
};

std::span<const Operation> operations();

/// Refuses a name that is not in the table.
const Operation &operation_named(std::string_view name);

void check_arity(const Operation &operation, size_t count);

/// An operation on certain types. Each operand is cast to its type here first.
struct Loop {
  const Operation *operation = nullptr;
  std::array<Element, max_arity> operands;
  Element result;
  std::string code; ///< As in Formula. T is the type of the last operand.
  /// A number that its type cannot hold is compared as the nearest one that it can.
  bool saturates = false;

  /// Whether a negative second operand is an error. The formula cannot report it, so the caller
  /// checks an array first, and operand_bytes() checks a number.
  bool refuses_negative() const;
};

/// A GA_TYPE_ERROR if the operation has no formula for the types, or another number of operands.
Loop resolve(const Operation &operation, std::span<const OperandType> operands);

/// The number that is operand `k` of a loop, in that operand's type.
ElementBytes operand_bytes(const Loop &loop, size_t k, const Number &number);

[[noreturn]] void refuse_negative_power();

} // namespace ga::array
