// Between the caller's GpuArray and the library's Array.
#pragma once

#include "api/guard.hpp"
#include "array/ops/array.hpp"

#include <gpuarray/array.h>

namespace ga::array {

/// `count` values, where NULL will do for none.
template <class T>
std::span<T> listed(T *values, size_t count, const char *name) {
  if (count > PTRDIFF_MAX / sizeof(T))
    fail(GA_VALUE_ERROR, "{} is said to have {} entries, more than memory holds", name, count);
  return {count == 0 ? values : &required(values, name), count};
}

/// It may have no buffer, or reach outside it.
Array unchecked(const GpuArray &given);

/// Checks the struct, which the caller may have edited.
Array unwrap(const GpuArray *array, const char *name);

/// The flags for contiguity and alignment.
int layout_flags(const Array &array);

/// A struct that GpuArray_clear() releases.
GpuArray wrap(Array array);

/// An entry point that makes an array.
template <class Make>
int guard_new(GpuArray *result, Make make) {
  GpuArray made{};
  const int code = guard([&] {
    required(result, "the array to make");
    made = wrap(make());
  });
  if (result) *result = made;
  return code;
}

} // namespace ga::array
