#include "array/ops/array.hpp"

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

void view_as_bits(Array &a, Array &b) {
  size_t unit = alignment_for(a.type.size);
  while (!a.is_aligned(unit) || !b.is_aligned(unit)) unit /= 2;
  for (Array *array : {&a, &b}) {
    array->layout = in_units(std::move(array->layout), unit);
    array->type = bits_of_size(unit);
  }
}

} // namespace ga::array
