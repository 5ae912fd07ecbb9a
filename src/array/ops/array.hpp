// An array: a layout over a buffer.
#pragma once

#include "array/ops/element.hpp"
#include "array/ops/layout.hpp"
#include "core/memory/buffer.hpp"

namespace ga::array {

struct Array {
  Ref<Buffer> buffer;
  Layout layout;
  Element type;
  bool writeable = true;

  Context &context() const { return buffer->context(); }
  /// Another view of the buffer.
  Array with(Layout other) const { return {buffer, std::move(other), type, writeable}; }

  /// Whether every element's address is a multiple of `unit`.
  bool is_aligned(size_t unit) const;
  /// Fails unless every element is inside the buffer.
  void check_bounds() const;
  /// Fails unless the array is writeable. `name` is for the message.
  void check_writeable(std::string_view name) const;
  void check_context(const Context &expected, std::string_view name) const;
};

/// `layout` has no gaps.
Array allocate(Context &context, const Element &type, Layout layout);

/// A new array of the same shape, with its axes in the same order in memory.
Array allocate_like(const Array &model);

/// The same of any type, as NumPy's empty_like() makes it: an axis that repeats counts as fastest.
Array allocate_in_order_of(const Array &model, const Element &type);

/// A read-only view that repeats elements to fill `shape`.
Array repeated(Array array, const Sizes &shape);

/// The same bytes as another type. If its size differs, so does the last axis.
Array reinterpreted(Array array, const Element &type);

/// Gives arrays of one type the widest unit of bits that divides their elements and addresses.
void view_as_bits(Array &a, Array &b);

} // namespace ga::array
