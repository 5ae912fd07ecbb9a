// Copies and casts between arrays of any layout.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array {

/// Broadcasts `source` to the shape of `target`, and casts it.
void assign(Array target, Array source);

Array copied(const Array &array, Order order);

/// A copy in another type, with its axes in the same order in memory.
Array as_type(const Array &array, const Element &type);

Array concatenated(std::span<const Array> arrays, unsigned axis, const Element &type);

/// Between contiguous arrays of one type and size, in any two contexts.
void transfer(const Array &target, Array source);

/// The offset of a contiguous array that holds `bytes`. `action` is for the message.
size_t segment_start(const Array &array, size_t bytes, const char *action);

} // namespace ga::array
