#include "core/launch/view_arguments.hpp"

#include "core/error.hpp"
#include "core/launch/argument_types.hpp"
#include "core/types.hpp"

#include <algorithm>

namespace ga {
namespace {

/// A vector or a struct may come as a last axis of the numbers or bytes that it is made of.
void check_axes_of_view(const Signature &signature, size_t index, const GpuArray &array,
                        size_t element) {
  const size_t rank = signature.params[index].rank();
  const size_t item = type_of(array.typecode).size;
  if (element == 0 || element == item) {
    if (array.nd != rank)
      fail(GA_VALUE_ERROR, "{}, got an array with {} {}", signature.describe(index), array.nd,
           array.nd == 1 ? "axis" : "axes");
  } else if (array.nd != rank + 1 || element % item != 0 ||
             array.dimensions[rank] != element / item ||
             (array.strides[rank] != static_cast<ssize_t>(item) && has_elements(array))) {
    fail(GA_VALUE_ERROR,
         "{}, whose elements have {} bytes, so an array of {} needs {} axes, of which the last "
         "holds one element with no gaps",
         signature.describe(index), element, type_of(array.typecode).cluda_name, rank + 1);
  }
}

} // namespace

bool has_elements(const GpuArray &array) {
  return std::ranges::count(std::span(array.dimensions, array.nd), 0) == 0;
}

bool is_compact(const GpuArray &array, size_t rank, size_t element, size_t start) {
  if (element == 0 || start % element != 0) return false;
  size_t last = start / element;
  for (size_t axis = 0; axis < rank; ++axis) {
    const size_t extent = array.dimensions[axis];
    if (extent <= 1) continue;
    const auto stride = static_cast<size_t>(array.strides[axis]);
    if (extent > INT32_MAX || stride > INT32_MAX || stride % element != 0 ||
        (axis + 1 == rank && stride != element))
      return false;
    last += (extent - 1) * (stride / element);
    if (last > INT32_MAX) return false;
  }
  return last <= INT32_MAX;
}

void check_view(const Signature &signature, size_t index, const GpuArray &array, size_t position,
                bool pads_triples) {
  const Param &param = signature.params[index];
  if (!type_of(array.typecode).cluda_name || type_of(array.typecode).size == 0)
    fail(GA_VALUE_ERROR, "{}, got an array with the unknown type code {}",
         signature.describe(index), array.typecode);
  if (array.nd != 0 && (!array.dimensions || !array.strides))
    fail(GA_VALUE_ERROR, "{}, got an array whose shape or strides are NULL",
         signature.describe(index));
  const size_t rank = param.rank();
  check_elements(signature, index, array.typecode,
                 array.nd == rank + 1 ? array.dimensions[rank] : 1, pads_triples);
  check_axes_of_view(signature, index, array, element_size(param, pads_triples));
  if (!(array.flags & GA_WRITEABLE) && !(param.flags & GA_PARAM_CONST))
    fail(GA_VALUE_ERROR,
         "{}, which may be written, got a read-only array; make its elements const, or pass a copy",
         signature.describe(index));
  size_t bits = position + array.offset;
  for (size_t axis = 0; axis < rank; ++axis)
    if (array.dimensions[axis] > 1) bits |= static_cast<size_t>(array.strides[axis]);
  if (const size_t alignment = element_alignment(param); bits % alignment && has_elements(array))
    fail(GA_UNALIGNED_ERROR,
         "{}, got an array whose elements do not all start at a multiple of {} bytes; pass a copy",
         signature.describe(index), alignment);
}

void check_view_is_inside(const Signature &signature, size_t index, const GpuArray &array,
                          size_t size) {
  if (!has_elements(array)) return;
  int64_t begin = 0;
  int64_t end = 0;
  bool overflows = __builtin_add_overflow(array.offset, 0, &begin);
  overflows |= __builtin_add_overflow(array.offset, type_of(array.typecode).size, &end);
  for (size_t axis = 0; axis < array.nd; ++axis) {
    int64_t reach = 0;
    overflows |= array.dimensions[axis] > INT64_MAX;
    overflows |= __builtin_mul_overflow(array.strides[axis], array.dimensions[axis] - 1, &reach);
    int64_t &edge = reach < 0 ? begin : end;
    overflows |= __builtin_add_overflow(edge, reach, &edge);
  }
  if (overflows || begin < 0 || static_cast<size_t>(end) > size)
    fail(GA_VALUE_ERROR, "{}, got an array that reaches outside its buffer of {} bytes",
         signature.describe(index), size);
}

} // namespace ga
