#include "api/array_struct.hpp"
#include "array/algorithms/sort.hpp"
#include "array/algorithms/summaries.hpp"

#include <gpuarray/sorting.h>

using namespace ga;
using namespace ga::array;

namespace {

/// An entry point that makes an array for each pointer that is not NULL: all of them, or none.
template <size_t Count, class Make>
int guard_several(const std::array<GpuArray *, Count> &results, Make make) {
  std::array<GpuArray, Count> made{};
  const int code = guard([&] {
    const std::array<Array, Count> arrays = make();
    for (size_t k = 0; k < Count; ++k)
      if (results[k]) made[k] = wrap(arrays[k]);
  });
  for (size_t k = 0; k < Count; ++k) {
    if (code != GA_NO_ERROR) GpuArray_clear(&made[k]);
    if (results[k]) *results[k] = made[k];
  }
  return code;
}

std::optional<Array> optional_weights(const GpuArray *weights) {
  return weights ? std::optional(unwrap(weights, "the weights")) : std::nullopt;
}

} // namespace

int GpuArray_sort(GpuArray *values, GpuArray *positions, const GpuArray *a, unsigned int axis,
                  int descending) {
  return guard_several(std::array{values, positions}, [&] {
    if (!positions) required(values, "the array to make");
    const SortRequest request{values != nullptr, positions != nullptr, descending != 0};
    const Sorted result = sorted(unwrap(a, "the array"), axis, request);
    return std::array{result.values, result.positions};
  });
}

int GpuArray_searchsorted(GpuArray *res, const GpuArray *sorted, const GpuArray *values,
                          int right) {
  return guard_new(res, [&] {
    return searched(unwrap(sorted, "the sorted vector"), unwrap(values, "the values"),
                    right ? Search::after_equals : Search::before_equals);
  });
}

int GpuArray_unique(GpuArray *values, GpuArray *firsts, GpuArray *inverse, GpuArray *counts,
                    const GpuArray *a, int equal_nan) {
  return guard_several(std::array{values, firsts, inverse, counts}, [&] {
    required(values, "the array to make");
    const Unique result = unique(unwrap(a, "the array"), {firsts != nullptr, inverse != nullptr,
                                                          counts != nullptr, equal_nan != 0});
    return std::array{result.values, result.firsts, result.inverse, result.counts};
  });
}

int GpuArray_quantile(GpuArray *res, const GpuArray *a, unsigned int axis, size_t count,
                      const double *fractions) {
  return guard_new(res, [&] {
    return quantiles(unwrap(a, "the array"), axis, listed(fractions, count, "fractions"));
  });
}

int GpuArray_bincount(GpuArray *res, const GpuArray *a, const GpuArray *weights, size_t least) {
  return guard_new(
      res, [&] { return bincount(unwrap(a, "the array"), optional_weights(weights), least); });
}

int GpuArray_histogram(GpuArray *res, const GpuArray *a, const GpuArray *edges,
                       const GpuArray *weights) {
  return guard_new(res, [&] {
    return histogram(unwrap(a, "the array"), unwrap(edges, "the edges"), optional_weights(weights));
  });
}
