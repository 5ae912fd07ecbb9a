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

/// In place.
Array scaled(Array array, double factor) {
  const ArrayOrNumber operands[] = {array, Number{element_of(GA_DOUBLE), true, 0, factor}};
  if (factor != 1) applied(operation_named("multiply"), operands, array);
  return array;
}

/// A new array of a shape, with those elements of `array` that are within `kept`, and else zeros.
Array padded(Array array, const Element &type, const Sizes &shape, const Sizes &kept,
             double factor = 1) {
  Array result = new_array(array.context(), type, shape), filled = result;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const size_t size = std::min(kept[axis], array.layout.shape[axis]);
    array.layout = section(array.layout, axis, 0, size);
    filled.layout = section(filled.layout, axis, 0, size);
  }
  if (filled.layout.shape != shape && result.layout.count() > 0)
    fill(*result.buffer, 0, result.layout.bytes(), 0);
  const ArrayOrNumber operands[] = {array, Number{part_of(type), false, 0, factor}};
  if (factor == 1)
    assign(filled, array);
  else
    applied(operation_named("multiply"), operands, filled);
  return result;
}

/// The most axes of one call to a plugin.
constexpr size_t most_axes = 3;

/// Calls `transform` with the elements packed so that `axes` are last, and puts those back.
template <class Function>
Array with_axes_last(const Array &array, std::span<const unsigned> axes, Function transform) {
  std::vector<unsigned> order, back(array.layout.rank());
  for (unsigned axis = 0; axis < back.size(); ++axis)
    if (std::ranges::count(axes, axis) == 0) order.push_back(axis);
  order.insert(order.end(), axes.begin(), axes.end());
  for (unsigned place = 0; place < order.size(); ++place) back[order[place]] = place;
  const Array result = transform(packed(array.with(transposed(array.layout, order))));
  return result.with(transposed(result.layout, back));
}

/// It may write over any buffer but that of `given`.
Array complex_transform(Array array, std::span<const unsigned> axes, bool inverse,
                        const Array &given) {
  while (!axes.empty()) {
    const size_t taken = std::min(axes.size(), most_axes);
    array = with_axes_last(array, axes.last(taken), [&](const Array &source) {
      Array result = source.buffer.get() == given.buffer.get()
                         ? new_array(source.context(), source.type, source.layout.shape)
                         : source;
      run_fft(result, source, taken, inverse);
      return result;
    });
    axes = axes.first(axes.size() - taken);
  }
  return array;
}

/// The last of `axes` is the one that is halved.
Array from_reals(const Array &signal, std::span<const unsigned> axes, const Element &type) {
  const size_t taken = std::min(axes.size(), most_axes);
  const Array half = with_axes_last(signal, axes.last(taken), [&](Array source) {
    Sizes shape = source.layout.shape;
    if ((source.buffer->position() + static_cast<size_t>(source.layout.offset)) % type.size != 0)
      source = padded(source, source.type, shape, shape);
    shape.back() = shape.back() / 2 + 1;
    Array result = new_array(source.context(), type, shape);
    run_fft(result, source, taken, false);
    return result;
  });
  return complex_transform(half, axes.first(axes.size() - taken), false, signal);
}

/// Over the last `rank` axes of half spectra, whose signals have `length` on the last.
void make_hermitian(const Array &spectra, size_t rank, size_t length) {
  const Sizes &shape = spectra.layout.shape;
  const auto size = [&](size_t from_end) {
    return from_end < rank ? shape[shape.size() - 1 - from_end] : 1;
  };
  const size_t lines = spectra.layout.count() / size(0), planes = 2 - length % 2;
  launch_on(algorithm_kernel(spectra.context(), {"make_hermitian", {"hermitian"}, 4},
                             Macros().set("GA_PART", part_of(spectra.type))),
            lines * planes, 0, {&spectra}, {lines, size(2), size(1), size(0), planes});
}

/// It writes over `half`, which is not `given`. The last of `axes` grows to `length`.
Array to_reals(const Array &half, std::span<const unsigned> axes, size_t length,
               const Array &given) {
  const size_t taken = std::min(axes.size(), most_axes);
  const Array rest = complex_transform(half, axes.first(axes.size() - taken), true, given);
  return with_axes_last(rest, axes.last(taken), [&](const Array &source) {
    Sizes shape = source.layout.shape;
    shape.back() = length;
    Array result = new_array(source.context(), part_of(source.type), shape);
    make_hermitian(source, taken, length);
    run_fft(result, source, taken, true);
    return result;
  });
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

/// Of any layout. `axes` leaves out those of size 1.
Array scaled_transform(const Array &array, const Transform &transform, const Element &type,
                       const Sizes &shape, std::span<const unsigned> axes, double factor) {
  const auto signal_as = [&](const Element &wanted) {
    const bool suits = shape == array.layout.shape && wanted.typecode == array.type.typecode;
    return suits && !axes.empty() ? array : padded(array, wanted, shape, shape);
  };
  if (!transform.real)
    return scaled(complex_transform(signal_as(type), axes, transform.inverse, array), factor);
  const unsigned last = transform.axes.back();
  Sizes half = shape;
  half[last] = shape[last] / 2 + 1;
  if (!axes.empty() && axes.back() == last && fft_takes_reals(array.context())) {
    return transform.inverse
               ? to_reals(padded(array, type, half, half, factor), axes, shape[last], array)
               : scaled(from_reals(signal_as(part_of(type)), axes, type), factor);
  }
  if (!transform.inverse) {
    const Array whole = complex_transform(signal_as(type), axes, false, array);
    return scaled(whole.with(section(whole.layout, last, 0, half[last])), factor);
  }
  Array whole = padded(array, type, shape, half, factor);
  // The half that is left out would add the conjugates, and so as much again to the real parts.
  scaled(whole.with(section(whole.layout, last, 1, (shape[last] + 1) / 2)), 2);
  whole = complex_transform(whole, axes, true, array);
  whole.type = part_of(type);
  whole.layout.itemsize = whole.type.size;
  return whole;
}

} // namespace

Array transformed(const Array &array, const Transform &transform) {
  check_number(array.type);
  check_axes(transform.axes, array.layout.rank());
  {
    const auto held = array.context().lock();
    array.context().refuse_recording("a Fourier transform");
  }
  if (transform.real && transform.axes.empty())
    fail(GA_VALUE_ERROR, "a real transform needs an axis");
  if (transform.real && !transform.inverse && array.type.kind == Kind::complex)
    fail(GA_TYPE_ERROR, "a real transform takes no {}", numpy_name(array.type));
  const Element type = promoted(reduction_type(GA_REDUCE_MEAN, array.type), element_of(GA_CFLOAT));
  const Sizes shape = signal_shape(array, transform);

  std::vector<unsigned> axes(transform.axes.begin(), transform.axes.end());
  std::sort(axes.begin(), axes.end() - (transform.real ? 1 : 0));
  const bool is_empty = std::ranges::count(shape, size_t{0}) > 0;
  std::erase_if(axes, [&](unsigned axis) { return shape[axis] == 1 || is_empty; });
  double count = 1;
  for (const unsigned axis : axes) count *= static_cast<double>(shape[axis]);

  const bool divides = (transform.norm == GA_FFT_NORM_BACKWARD) == transform.inverse;
  const double divisor = transform.norm == GA_FFT_NORM_ORTHO ? std::sqrt(count)
                         : divides                           ? count
                                                             : 1;
  return packed(scaled_transform(array, transform, type, shape, axes, 1 / divisor));
}

} // namespace ga::array
