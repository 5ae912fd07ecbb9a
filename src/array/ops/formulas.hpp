// The device code of operations, in a kernel that may have many of them, on any mix of types.
#pragma once

#include "array/ops/operation.hpp"

#include <set>
#include <span>
#include <string>

namespace ga::array {

/// The type of a variable that holds a value: float for a half, and C's bool for a bool.
std::string held_type(const Element &type);

/// A held value, with no more precision or range than `type` stores.
std::string rounded(const Element &type, const std::string &value);

/// NumPy's astype(), from one held value to another.
std::string converted(const Element &from, const Element &to, const std::string &value);

class Formulas {
public:
  /// An expression for the loop's result. `operands` are held values of the loop's types. A half
  /// result is not rounded yet, since storing it does that.
  std::string call(const Loop &loop, std::span<const std::string> operands);

  /// The functions that those expressions call. It leaves no macro defined.
  const std::string &preamble() const { return preamble_; }

private:
  void define(const Element &type, std::string_view code);

  std::string preamble_;
  std::set<std::string> defined_;
};

} // namespace ga::array
