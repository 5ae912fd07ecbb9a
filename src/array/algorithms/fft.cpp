#include "array/algorithms/fft.hpp"

#include "array/algorithms/fft_plans.hpp"
#include "array/algorithms/kernels.hpp"
#include "array/run/assign.hpp"
#include "array/run/eager.hpp"
#include "core/memory/copy.hpp"

#include <gpuarray/fft.h>
#include <gpuarray/reduction.h>

#include <algorithm>
#include <cmath>

namespace ga::array {
namespace {

void scale(const Array &array, double factor) {
  const ArrayOrNumber operands[] = {array, Number{element_of(GA_DOUBLE), true, 0, factor}};
  if (factor != 1) applied(operation_named("multiply"), operands, array);
}

/// A new array of a shape, with those elements of `array` that are within `kept`, and else zeros.
Array padded(Array array, const Element &type, const Sizes &shape, const Sizes &kept) {
  Array result = new_array(array.context(), type, shape), filled = result;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const size_t size = std::min(kept[axis], array.layout.shape[axis]);
    array.layout = section(array.layout, axis, 0, size);
    filled.layout = section(filled.layout, axis, 0, size);
  }
  if (filled.layout.shape != shape && result.layout.count() > 0)
    fill(*result.buffer, 0, result.layout.bytes(), 0);
  assign(filled, array);
  return result;
}

/// Over up to three axes in rising order. It writes over an array that `is_spare`.
Array transformed_on(const Array &array, std::span<const unsigned> axes, bool inverse,
                     bool is_spare) {
  std::vector<unsigned> order, back(array.layout.rank());
  for (unsigned axis = 0; axis < back.size(); ++axis)
    if (std::ranges::count(axes, axis) == 0) order.push_back(axis);
  order.insert(order.end(), axes.begin(), axes.end());
  for (unsigned place = 0; place < order.size(); ++place) back[order[place]] = place;
  const Array source = packed(array.with(transposed(array.layout, order)));
  const Array result = is_spare || source.buffer.get() != array.buffer.get()
                           ? source
                           : new_array(array.context(), array.type, source.layout.shape);
  run_fft(result, source, axes.size(), inverse);
  return result.with(transposed(result.layout, back));
}

Sizes signal_shape(const Array &array, const Transform &transform) {
  Sizes shape = array.layout.shape;
  for (size_t k = 0; k < transform.axes.size(); ++k) {
    size_t &size = shape[transform.axes[k]];
    if (!transform.sizes.empty())
      size = transform.sizes[k];
    else if (transform.real && transform.inverse && k + 1 == transform.axes.size())
      size = 2 * (std::max<size_t>(size, 1) - 1);
    if (size == 0)
      fail(GA_VALUE_ERROR, "a transform needs at least one value on axis {}", transform.axes[k]);
  }
  return shape;
}

} // namespace

Array transformed(const Array &array, const Transform &transform) {
  check_number(array.type);
  check_axes(transform.axes, array.layout.rank());
  if (transform.real && transform.axes.empty())
    fail(GA_VALUE_ERROR, "a real transform needs an axis");
  if (transform.real && !transform.inverse && array.type.kind == Kind::complex)
    fail(GA_TYPE_ERROR, "a real transform takes no {}", numpy_name(array.type));
  const Element type = promoted(reduction_type(GA_REDUCE_MEAN, array.type), element_of(GA_CFLOAT));
  const Sizes shape = signal_shape(array, transform);
  const size_t last = transform.real ? transform.axes.back() : 0;
  const bool gives_reals = transform.real && transform.inverse;

  std::vector<unsigned> axes(transform.axes.begin(), transform.axes.end());
  std::erase_if(axes, [&](unsigned axis) { return shape[axis] == 1; });
  std::ranges::sort(axes);
  double count = 1;
  for (const unsigned axis : axes) count *= static_cast<double>(shape[axis]);

  Sizes kept = shape;
  if (gives_reals) kept[last] = shape[last] / 2 + 1;
  bool is_spare = gives_reals || axes.empty() || shape != array.layout.shape ||
                  type.typecode != array.type.typecode || array.layout.count() == 0;
  Array result = is_spare ? padded(array, type, shape, kept) : array;
  // The half that is left out would add the conjugates, and so as much again to the real parts.
  if (gives_reals) scale(result.with(section(result.layout, last, 1, (shape[last] + 1) / 2)), 2);
  for (std::span<const unsigned> left = axes; !left.empty() && result.layout.count() > 0;) {
    const size_t taken = std::min<size_t>(left.size(), 3);
    result = transformed_on(result, left.last(taken), transform.inverse, is_spare);
    left = left.first(left.size() - taken);
    is_spare = true;
  }

  if (gives_reals) {
    result.type = part_of(type);
    result.layout.itemsize = result.type.size;
  } else if (transform.real) {
    result.layout = section(result.layout, last, 0, shape[last] / 2 + 1);
  }
  result = packed(result);
  const bool divides = (transform.norm == GA_FFT_NORM_BACKWARD) == transform.inverse;
  scale(result, 1 / (transform.norm == GA_FFT_NORM_ORTHO ? std::sqrt(count) : divides ? count : 1));
  return result;
}

} // namespace ga::array
