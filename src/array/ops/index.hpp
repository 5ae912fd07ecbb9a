// Views by Python's rules for an index of integers, slices, None and "...".
#pragma once

#include "array/ops/layout.hpp"

#include <span>

namespace ga::array {

/// As gpuindex, which says what the fields mean.
struct IndexItem {
  enum class Kind : std::uint8_t { slice, position, new_axis, ellipsis };
  Kind kind;
  int64_t start;
  int64_t stop;
  int64_t step;
};

/// The number of axes of the view. Refuses an index that does not suit the rank.
size_t indexed_rank(size_t rank, std::span<const IndexItem> index);

/// A position outside its axis is a GA_INDEX_ERROR.
Layout indexed(const Layout &layout, std::span<const IndexItem> index);

} // namespace ga::array
