// The one operation that every BLAS routine is a case of.
#pragma once

#include "array/ops/array.hpp"

#include <array>

namespace ga::array::blas {

/// c = alpha a b + beta c, for a batch of matrices. Each array has three axes: the batch, the rows
/// and the columns. A type that is not real comes with an alpha of 1 and a beta of 0.
struct Product {
  Array c;
  Array a;
  Array b;
  double alpha = 1;
  double beta = 0;
  std::array<const char *, 3> names = {"C", "A", "B"}; ///< For messages.

  Context &context() const { return c.context(); }
  size_t count() const { return c.layout.shape[0]; }
  size_t m() const { return c.layout.shape[1]; }
  size_t n() const { return c.layout.shape[2]; }
  size_t k() const { return a.layout.shape[2]; }

  std::array<Array *, 3> operands() { return {&c, &a, &b}; }
  std::array<const Array *, 3> operands() const { return {&c, &a, &b}; }

  /// Whether one matrix product alone keeps a device busy for longer than a launch takes.
  bool is_large() const;
  /// Whether the result has so few rows or columns that reading the inputs takes all the time.
  bool is_thin() const { return std::min(m(), n()) < 8; }

  /// Fails unless the operands' types, contexts and flags suit.
  void check() const;
  /// Rounds the factors as the device will, and drops inputs that do not count.
  void simplify();
};

/// Adds an axis of size 1.
void insert_axis(Array &array, size_t axis);

/// Swaps the last two axes.
void transpose(Array &array);

/// Fails if the buffer's flags forbid what a product does to its operand number `index`.
void check_access(const Product &product, size_t index, const Buffer &buffer);

} // namespace ga::array::blas
