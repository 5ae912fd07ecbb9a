#include "array/ops/layout.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <numeric>

namespace ga::array {
namespace {

/// The axis that is `step` places from the fastest.
size_t axis_at(size_t step, size_t rank, Order order) {
  return order == Order::c ? rank - 1 - step : step;
}

template <typename AxisAt>
Layout packed(Sizes shape, size_t itemsize, AxisAt axis_at) {
  check_size(shape, itemsize);
  Layout layout{std::move(shape), {}, 0, itemsize};
  layout.strides.resize(layout.rank());
  size_t stride = itemsize;
  for (size_t step = 0; step < layout.rank(); ++step) {
    const size_t axis = axis_at(step);
    layout.strides[axis] = static_cast<int64_t>(stride);
    stride *= std::max<size_t>(layout.shape[axis], 1);
  }
  return layout;
}

/// Whether the models run faster along `a` than `b`. Nothing if none runs along both.
std::optional<bool> is_faster(size_t a, size_t b, std::span<const Layout *const> models) {
  std::optional<bool> faster;
  for (const Layout *model : models) {
    const auto pace = [&](size_t axis) {
      return model->shape[axis] == 1 ? 0 : std::abs(model->strides[axis]);
    };
    if (pace(a) != 0 && pace(b) != 0) faster = faster.value_or(true) && pace(a) < pace(b);
  }
  return faster;
}

size_t slice_length(const Slice &slice, size_t size, size_t axis) {
  const auto limit = static_cast<int64_t>(size);
  const auto inside = [&](int64_t index) { return index >= 0 && index < limit; };
  if (slice.step == 0) {
    if (inside(slice.start)) return 1;
    fail(GA_VALUE_ERROR, "index {} is outside axis {}, of size {}", slice.start, axis, size);
  }
  if (std::min(slice.start, slice.stop) >= -1 && std::max(slice.start, slice.stop) <= limit) {
    const int64_t distance = slice.stop - slice.start;
    if (distance == 0 || (distance > 0) != (slice.step > 0)) return 0;
    const int64_t steps = (distance - (distance > 0 ? 1 : -1)) / slice.step;
    if (inside(slice.start)) return static_cast<size_t>(steps) + 1;
  }
  fail(GA_VALUE_ERROR, "the slice {}:{}:{} is outside axis {}, of size {}", slice.start, slice.stop,
       slice.step, axis, size);
}

} // namespace

size_t Layout::count() const {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

bool Layout::is_contiguous(Order order) const {
  if (count() == 0) return true;
  size_t expected = itemsize;
  for (size_t step = 0; step < rank(); ++step) {
    const size_t axis = axis_at(step, rank(), order);
    if (shape[axis] != 1 && strides[axis] != static_cast<int64_t>(expected)) return false;
    expected *= shape[axis];
  }
  return true;
}

bool Layout::is_aligned(size_t unit) const {
  const auto divisor = static_cast<int64_t>(unit);
  for (size_t axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] % divisor != 0) return count() == 0;
  }
  return offset % divisor == 0 || count() == 0;
}

Order Layout::own_order() const {
  return is_contiguous(Order::fortran) && !is_contiguous(Order::c) ? Order::fortran : Order::c;
}

std::string describe(const Sizes &shape) {
  std::string text = "(";
  for (const size_t size : shape) text += (text.size() > 1 ? ", " : "") + std::to_string(size);
  return text + (shape.size() == 1 ? ",)" : ")");
}

void check_rank(size_t rank) {
  if (rank > max_rank)
    fail(GA_VALUE_ERROR, "{} dimensions are over the limit of {}", rank, max_rank);
}

void check_size(const Sizes &shape, size_t itemsize) {
  check_rank(shape.size());
  auto bytes = static_cast<int64_t>(itemsize);
  for (const size_t size : shape) {
    if (size != 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
      fail(GA_XLARGE_ERROR, "the shape {} takes more than 2^63 bytes", describe(shape));
    }
  }
}

void check_axes(std::span<const unsigned> axes, size_t rank) {
  std::bitset<max_rank> seen;
  for (const unsigned axis : axes) {
    if (axis >= rank)
      fail(GA_VALUE_ERROR, "axis {} is outside an array of {} dimensions", axis, rank);
    if (seen[axis]) fail(GA_VALUE_ERROR, "axis {} is repeated", axis);
    seen[axis] = true;
  }
}

Bounds bounds(const Layout &layout) {
  Bounds result{layout.offset, 0};
  bool overflows = __builtin_add_overflow(layout.offset, layout.itemsize, &result.end);
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    int64_t reach = 0;
    overflows |= __builtin_mul_overflow(layout.strides[axis], layout.shape[axis] - 1, &reach);
    int64_t &edge = reach < 0 ? result.begin : result.end;
    overflows |= __builtin_add_overflow(edge, reach, &edge);
  }
  if (overflows) fail(GA_VALUE_ERROR, "the strides reach further than 2^63 bytes");
  return result;
}

Layout contiguous(Sizes shape, size_t itemsize, Order order) {
  const size_t rank = shape.size();
  return packed(std::move(shape), itemsize,
                [&](size_t step) { return axis_at(step, rank, order); });
}

Layout contiguous_like(Sizes shape, size_t itemsize, std::span<const Layout *const> models) {
  // An insertion sort, since the models may leave two axes unordered.
  std::vector<size_t> axes;
  axes.reserve(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    size_t place = axes.size();
    for (size_t other = axes.size(); other-- > 0;) {
      const std::optional<bool> faster = is_faster(axis, axes[other], models);
      if (faster == false) break;
      if (faster == true) place = other;
    }
    axes.insert(axes.begin() + static_cast<ptrdiff_t>(place), axis);
  }
  return packed(std::move(shape), itemsize, [&](size_t step) { return axes[step]; });
}

Layout sliced(const Layout &layout, std::span<const Slice> slices) {
  Layout result{{}, {}, layout.offset, layout.itemsize};
  const bool has_elements = layout.count() > 0;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    const Slice &slice = slices[axis];
    const size_t length = slice_length(slice, layout.shape[axis], axis);
    int64_t stride = layout.strides[axis];
    if (length > 0 && has_elements) result.offset += slice.start * stride;
    if (slice.step == 0) continue;
    // It overflows only where there is no second element to reach.
    if (length > 0 && __builtin_mul_overflow(stride, slice.step, &stride)) stride = 0;
    result.shape.push_back(length);
    result.strides.push_back(stride);
  }
  return result;
}

Layout section(Layout layout, size_t axis, size_t start, size_t stop) {
  layout.shape[axis] = stop > start ? stop - start : 0;
  if (layout.count() > 0) layout.offset += static_cast<int64_t>(start) * layout.strides[axis];
  return layout;
}

Layout transposed(const Layout &layout, std::span<const unsigned> axes) {
  check_axes(axes, layout.rank());
  Layout result = layout;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    result.shape[axis] = layout.shape[axes[axis]];
    result.strides[axis] = layout.strides[axes[axis]];
  }
  return result;
}

Sizes squeezed(Sizes shape) {
  shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
  return shape;
}

std::optional<Layout> reshaped(const Layout &layout, Sizes shape, Order order) {
  Layout result = contiguous(std::move(shape), layout.itemsize, order);
  result.offset = layout.offset;
  if (result.count() != layout.count()) {
    fail(GA_VALUE_ERROR, "cannot reshape {} into {}: the sizes differ", describe(layout.shape),
         describe(result.shape));
  }
  if (layout.is_contiguous(order)) return result;

  // Each new axis takes its elements from a run of old axes that has one stride throughout.
  size_t run = 1;
  auto stride = static_cast<int64_t>(layout.itemsize);
  size_t old_step = 0;
  for (size_t step = 0; step < result.rank(); ++step) {
    const size_t axis = axis_at(step, result.rank(), order);
    const size_t size = result.shape[axis];
    while (run % size != 0) {
      const size_t old = axis_at(old_step++, layout.rank(), order);
      if (layout.shape[old] == 1) continue;
      if (run == 1) stride = layout.strides[old];
      if (layout.strides[old] != stride * static_cast<int64_t>(run)) return std::nullopt;
      run *= layout.shape[old];
    }
    result.strides[axis] = stride;
    stride *= static_cast<int64_t>(size);
    run /= size;
  }
  return result;
}

void broadcast_shape(Sizes &shape, const Sizes &other) {
  const size_t shared = std::min(shape.size(), other.size());
  for (size_t back = 1; back <= shared; ++back) {
    const size_t size = shape[shape.size() - back];
    const size_t wanted = other[other.size() - back];
    if (size != wanted && size != 1 && wanted != 1) {
      fail(GA_VALUE_ERROR, "the shapes {} and {} do not broadcast together", describe(shape),
           describe(other));
    }
  }
  shape.insert(shape.begin(), std::max(shape.size(), other.size()) - shape.size(), 1);
  for (size_t back = 1; back <= other.size(); ++back) {
    size_t &size = shape[shape.size() - back];
    if (size == 1) size = other[other.size() - back];
  }
}

void broadcast(Layout &layout, const Sizes &shape) {
  if (layout.shape == shape) return;
  Strides strides(shape.size());
  for (size_t back = 1; back <= layout.rank(); ++back) {
    const size_t axis = layout.rank() - back;
    if (layout.shape[axis] == 1) continue;
    if (back > shape.size() || layout.shape[axis] != shape[shape.size() - back]) {
      fail(GA_VALUE_ERROR, "the shape {} does not broadcast to {}", describe(layout.shape),
           describe(shape));
    }
    strides[shape.size() - back] = layout.strides[axis];
  }
  layout.shape = shape;
  layout.strides = std::move(strides);
}

Layout without_repeats(Layout layout) {
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.strides[axis] == 0) layout.shape[axis] = std::min<size_t>(layout.shape[axis], 1);
  }
  return layout;
}

Layout in_units(Layout layout, size_t unit) {
  if (unit == layout.itemsize) return layout;
  layout.shape.push_back(layout.itemsize / unit);
  layout.strides.push_back(static_cast<int64_t>(unit));
  layout.itemsize = unit;
  return layout;
}

} // namespace ga::array
