// Stable sorting, with NaN last, and searching in that order.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array {

struct SortRequest {
  bool values = true;
  bool positions = false;
  bool descending = false;
};

/// In C order. One that was not asked for has no buffer.
struct Sorted {
  Array values;
  Array positions;
};

Sorted sorted(const Array &array, unsigned axis, SortRequest request);

enum class Search : std::uint8_t {
  before_equals,
  after_equals,
  bins ///< Between edges, of which the last is included. Outside, it gives the number of edges.
};

/// The places of `values` in a sorted vector, as 64-bit integers.
Array searched(const Array &sorted, const Array &values, Search search);

} // namespace ga::array
