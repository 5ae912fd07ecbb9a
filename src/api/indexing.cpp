#include "array/algorithms/indexing.hpp"
#include "api/array_struct.hpp"
#include "array/algorithms/select.hpp"

#include <gpuarray/indexing.h>

using namespace ga;
using namespace ga::array;

namespace {

/// Calls `use` with the index that the parameters of indexing.h give.
template <class Use>
auto with_index(unsigned axis, unsigned count, const GpuArray *const *indices, int flags, Use use) {
  if (flags & ~(GA_INDICES_FLAT | GA_INDICES_VALID))
    fail(GA_VALUE_ERROR, "the flags {} have a bit that is not a GA_INDICES_ one", flags);
  check_rank(count);
  std::vector<Array> arrays;
  for (const GpuArray *index : listed(indices, count, "indices"))
    arrays.push_back(unwrap(index, "an index"));
  return use({arrays, axis, (flags & GA_INDICES_FLAT) != 0, (flags & GA_INDICES_VALID) != 0});
}

} // namespace

int GpuArray_gather(GpuArray *res, const GpuArray *a, unsigned int axis, unsigned int count,
                    const GpuArray *const *indices, int flags) {
  return guard_new(res, [&] {
    return with_index(axis, count, indices, flags, [&](const ArrayIndex &index) {
      return gathered(unwrap(a, "the array"), index);
    });
  });
}

int GpuArray_scatter(GpuArray *a, const GpuArray *values, unsigned int axis, unsigned int count,
                     const GpuArray *const *indices, int flags) {
  return guard([&] {
    with_index(axis, count, indices, flags, [&](const ArrayIndex &index) {
      scatter(unwrap(a, "the array"), index, unwrap(values, "the values"));
    });
  });
}

int GpuArray_scatter_add(GpuArray *a, const GpuArray *values, unsigned int axis, unsigned int count,
                         const GpuArray *const *indices, int flags) {
  return guard([&] {
    with_index(axis, count, indices, flags, [&](const ArrayIndex &index) {
      scatter_add(unwrap(a, "the array"), index, unwrap(values, "the values"));
    });
  });
}

int GpuArray_nonzero(GpuArray *res, const GpuArray *a) {
  return guard_new(res, [&] { return nonzero(unwrap(a, "the array")); });
}
