#include "array/ops/array.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

namespace ga::array {
namespace {

/// The highest power of two that divides `size`, and that a load can need.
size_t alignment_for(size_t size) { return std::min(size & ~(size - 1), pack_bytes); }

} // namespace

bool Array::is_aligned(size_t unit) const {
  return layout.is_aligned(unit) && (!buffer || buffer->position() % alignment_for(unit) == 0);
}

void Array::check_bounds() const {
  check_size(layout.shape, layout.itemsize);
  if (layout.count() == 0) return;
  const Bounds reach = bounds(layout);
  if (reach.begin < 0 || static_cast<size_t>(reach.end) > buffer->size())
    fail(GA_VALUE_ERROR,
         "an array of shape {} reaches from byte {} to byte {} of a buffer of {} bytes",
         describe(layout.shape), reach.begin, reach.end, buffer->size());
}

void Array::check_writeable(std::string_view name) const {
  if (!writeable) fail(GA_VALUE_ERROR, "{} is read-only", name);
}

void Array::check_context(const Context &expected, std::string_view name) const {
  if (&context() != &expected) fail(GA_VALUE_ERROR, "{} belongs to another context", name);
}

Array allocate(Context &context, const Element &type, Layout layout) {
  Ref<Buffer> buffer = Buffer::allocate(context, layout.bytes());
  return {std::move(buffer), std::move(layout), type};
}

Array allocate_like(const Array &model) {
  const Layout *const models[] = {&model.layout};
  return allocate(model.context(), model.type,
                  contiguous_like(model.layout.shape, model.type.size, models));
}

Array allocate_in_order_of(const Array &model, const Element &type) {
  const Layout &layout = model.layout;
  if (const Order order = layout.own_order(); layout.is_contiguous(order))
    return allocate(model.context(), type, contiguous(layout.shape, type.size, order));
  std::vector<unsigned> slowest_first(layout.rank());
  std::iota(slowest_first.begin(), slowest_first.end(), 0);
  std::ranges::stable_sort(slowest_first, std::greater(),
                           [&](unsigned axis) { return std::abs(layout.strides[axis]); });
  std::vector<unsigned> back(layout.rank());
  for (unsigned place = 0; place < back.size(); ++place) back[slowest_first[place]] = place;
  const Layout packed = contiguous(transposed(layout, slowest_first).shape, type.size, Order::c);
  return allocate(model.context(), type, transposed(packed, back));
}

Array repeated(Array array, const Sizes &shape) {
  check_size(shape, array.type.size);
  if (array.layout.rank() > shape.size())
    fail(GA_VALUE_ERROR, "the shape {} does not broadcast to {}", describe(array.layout.shape),
         describe(shape));
  broadcast(array.layout, shape);
  array.writeable = false;
  return array;
}

Array reinterpreted(Array array, const Element &type) {
  Layout &layout = array.layout;
  if (type.size != layout.itemsize) {
    if (layout.rank() == 0 || layout.shape.back() * layout.itemsize % type.size != 0 ||
        (layout.shape.back() > 1 && std::cmp_not_equal(layout.strides.back(), layout.itemsize)))
      fail(GA_VALUE_ERROR,
           "to view an array of shape {} as a type of {} bytes, its last axis must be contiguous "
           "and a multiple of that long",
           describe(layout.shape), type.size);
    layout.shape.back() = layout.shape.back() * layout.itemsize / type.size;
    layout.strides.back() = static_cast<int64_t>(type.size);
    layout.itemsize = type.size;
  }
  array.type = type;
  return array;
}

void view_as_bits(Array &a, Array &b) {
  size_t unit = alignment_for(a.type.size);
  while (!a.is_aligned(unit) || !b.is_aligned(unit)) unit /= 2;
  for (Array *array : {&a, &b}) {
    array->layout = in_units(std::move(array->layout), unit);
    array->type = bits_of_size(unit);
  }
}

} // namespace ga::array
