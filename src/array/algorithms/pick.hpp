// Moves elements between a dense array and the rows of a table that indices pick.
#pragma once

#include "array/ops/array.hpp"

#include <optional>

namespace ga::array {

/// An index counts through the `count` axes of the table from `axis` on, in C order. The dense
/// array has the shape of the table, with that of the indices in place of those axes.
struct Picked {
  size_t axis = 0;
  size_t count = 1;
  Array indices;
};

Sizes dense_shape(const Sizes &table, const Picked &picked);

enum class Move : std::uint8_t { read, write, add };

/// The two have one type, and may overlap. An index that is out of range is passed over.
void pick(Move move, const Array &dense, const Array &table, const Picked &picked);

/// The same for Move::read, but it waits, and gives the bits of an index that was out of range.
std::optional<int64_t> read_and_check(const Array &dense, const Array &table, const Picked &picked);

/// Waits, and gives the bits of an index that is out of range for so many rows.
std::optional<int64_t> find_bad_index(const Array &indices, size_t rows);

} // namespace ga::array
