// What an array's values tell once they are sorted or counted.
#pragma once

#include "array/ops/array.hpp"

#include <optional>
#include <span>

namespace ga::array {

struct UniqueRequest {
  bool firsts = false;
  bool inverse = false;
  bool counts = false;
  bool joins_nans = false;
};

/// Vectors, but for `inverse`, which has the array's shape. One that was not asked for has no
/// buffer.
struct Unique {
  Array values;
  Array firsts;
  Array inverse;
  Array counts;
};

Unique unique(const Array &array, UniqueRequest request);

/// The result has an axis for the fractions, and then the array's others.
Array quantiles(const Array &array, unsigned axis, std::span<const double> fractions);

Array bincount(const Array &numbers, const std::optional<Array> &weights, size_t least_bins);

Array histogram(const Array &array, const Array &edges, const std::optional<Array> &weights);

} // namespace ga::array
