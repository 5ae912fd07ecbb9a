#include "array/run/assign.hpp"

#include "array/ops/overlap.hpp"
#include "array/run/elementwise.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"

namespace ga::array {
namespace {

bool has_same_bits(const Element &a, const Element &b) {
  return a.typecode == b.typecode || (a.is_integer() && b.is_integer() && a.size == b.size);
}

bool are_like_segments(const Layout &a, const Layout &b) {
  return (a.is_contiguous(Order::c) && b.is_contiguous(Order::c)) ||
         (a.is_contiguous(Order::fortran) && b.is_contiguous(Order::fortran));
}

Elementwise &cast_between(Context &context, const Element &from, const Element &to) {
  return ready_made<Elementwise>(context, {from.typecode, to.typecode}, [&] {
    // GCC 12 destroys the members of a nested initializer twice if a later one throws.
    const std::string statement = "target = " + cast(from, to, "source");
    return std::make_unique<Elementwise>(
        context, Expression{{{output("target", to), input("source", from)}, {}}, statement});
  });
}

} // namespace

void assign(Array target, Array source) {
  target.check_writeable("the destination");
  source.check_context(target.context(), "the source");
  broadcast(source.layout, target.layout.shape);
  if (has_same_bits(source.type, target.type)) {
    if (target.layout.count() == 0) return;
    if (target.buffer.get() == source.buffer.get() && coincide(target.layout, source.layout))
      return;
    if (are_like_segments(target.layout, source.layout))
      return copy(*target.buffer, target.layout.offset, *source.buffer, source.layout.offset,
                  target.layout.bytes());
    view_as_bits(target, source);
  }
  Elementwise &operation = cast_between(target.context(), source.type, target.type);
  operation.run({target, source});
}

Array copied(const Array &array, Order order) {
  Array result =
      allocate(array.context(), array.type, contiguous(array.layout.shape, array.type.size, order));
  assign(result, array);
  return result;
}

Array as_type(const Array &array, const Element &type) {
  Array result = allocate_in_order_of(array, type);
  assign(result, array);
  return result;
}

Array concatenated(std::span<const Array> arrays, unsigned axis, const Element &type) {
  if (arrays.empty()) fail(GA_VALUE_ERROR, "there are no arrays to concatenate");
  const Sizes &first = arrays[0].layout.shape;
  check_axes({&axis, 1}, first.size());
  Sizes shape = first;
  shape[axis] = 0;
  for (const Array &array : arrays) {
    Sizes others = array.layout.shape;
    if (axis < others.size()) others[axis] = first[axis];
    if (others != first)
      fail(GA_VALUE_ERROR, "the shapes {} and {} differ elsewhere than on axis {}", describe(first),
           describe(array.layout.shape), axis);
    if (__builtin_add_overflow(shape[axis], array.layout.shape[axis], &shape[axis]))
      fail(GA_XLARGE_ERROR, "the arrays to concatenate have over 2^64 elements on axis {}", axis);
  }
  Array result = allocate(arrays[0].context(), type, contiguous(shape, type.size, Order::c));
  size_t start = 0;
  for (const Array &array : arrays) {
    const size_t stop = start + array.layout.shape[axis];
    assign(result.with(section(result.layout, axis, start, stop)), array);
    start = stop;
  }
  return result;
}

void transfer(const Array &target, Array source) {
  target.check_writeable("the destination");
  if (source.type.typecode != target.type.typecode ||
      source.layout.count() != target.layout.count())
    fail(source.type.typecode != target.type.typecode ? GA_UNSUPPORTED_ERROR : GA_VALUE_ERROR,
         "cannot transfer {} of shape {} into {} of shape {}", source.type.name,
         describe(source.layout.shape), target.type.name, describe(target.layout.shape));
  const size_t bytes = target.layout.bytes();
  const size_t to = segment_start(target, bytes, "a transfer");
  size_t from = segment_start(source, bytes, "a transfer");
  if (bytes != 0 && !are_like_segments(target.layout, source.layout)) {
    if (squeezed(source.layout.shape) != squeezed(target.layout.shape))
      fail(GA_VALUE_ERROR,
           "cannot transfer shape {} into {}, as one is in C order and the other in Fortran's; "
           "reshape the source first",
           describe(source.layout.shape), describe(target.layout.shape));
    source = copied(source, target.layout.own_order());
    from = 0;
  }
  ga::transfer(*target.buffer, to, *source.buffer, from, bytes);
}

size_t segment_start(const Array &array, size_t bytes, const char *action) {
  const Layout &layout = array.layout;
  if (!layout.is_contiguous(layout.own_order()))
    fail(GA_UNSUPPORTED_ERROR, "{} needs a contiguous array; go through a copy", action);
  if (bytes > layout.bytes())
    fail(GA_VALUE_ERROR, "{} of {} bytes is larger than the array, which has {}", action, bytes,
         layout.bytes());
  return bytes == 0 ? 0 : layout.offset;
}

} // namespace ga::array
