// A number on the host, on its way to a kernel.
#pragma once

#include "array/ops/promotion.hpp"

#include <array>
#include <cstdint>

namespace ga::array {

/// A bool or an integer is in `integer`, and a GA_ULONG as its bits. Any other type, and a
/// GA_LONGLONG, is in `real` and `imag`.
struct Number {
  Element type;
  bool weak = false;
  int64_t integer = 0;
  double real = 0;
  double imag = 0;

  OperandType operand_type() const { return {type, weak, true}; }
  bool is_negative() const;
  /// Whether it is an integer that the integer type `to` holds.
  bool fits(const Element &to) const;
};

/// An element as a device stores it, followed by zeros.
using ElementBytes = std::array<int64_t, 2>;

/// `to` is bool, or of the number's kind or a higher one. An integer must fit.
ElementBytes bytes_of(const Number &number, const Element &to);

} // namespace ga::array
