#include "array/blas/product.hpp"

#include "array/ops/overlap.hpp"

namespace ga::array::blas {

bool Product::is_large() const {
  return static_cast<double>(m() * n()) * static_cast<double>(k()) >= 256 * 256 * 256;
}

void Product::check() const {
  for (size_t index = 0; const Array *operand : operands()) {
    if (operand->type.typecode != c.type.typecode)
      fail(GA_VALUE_ERROR, "{} is {}, and {} is {}; they must have one type", names[index],
           operand->type.name, names[0], c.type.name);
    operand->check_context(context(), names[index]);
    check_access(*this, index++, *operand->buffer);
  }
  c.check_writeable(names[0]);
  if (c.layout.count() != 0 && may_overlap_itself(c.layout))
    fail(GA_VALUE_ERROR, "the strides of {} make its elements overlap", names[0]);
  const bool needs_doubles = c.type.typecode == GA_DOUBLE || c.type.typecode == GA_CDOUBLE;
  if (needs_doubles && !context().info().has_double)
    fail(GA_DEVSUP_ERROR, "{} does not support double precision", context().device().id());
  const auto held = context().lock();
  context().refuse_recording("a BLAS call");
}

void Product::simplify() {
  if (c.type.typecode != GA_DOUBLE) {
    alpha = static_cast<float>(alpha);
    beta = static_cast<float>(beta);
  }
  if (alpha != 0 && k() != 0) return;
  alpha = 1;
  a.layout.shape[2] = b.layout.shape[1] = 0;
}

void insert_axis(Array &array, size_t axis) {
  Layout &layout = array.layout;
  layout.shape.insert(layout.shape.begin() + static_cast<ptrdiff_t>(axis), 1);
  layout.strides.insert(layout.strides.begin() + static_cast<ptrdiff_t>(axis), 0);
}

void transpose(Array &array) {
  Layout &layout = array.layout;
  std::swap(layout.shape.back(), layout.shape[layout.rank() - 2]);
  std::swap(layout.strides.back(), layout.strides[layout.rank() - 2]);
}

void check_access(const Product &product, size_t index, const Buffer &buffer) {
  if (index == 0) buffer.check_device_access("a BLAS call", true);
  if (index != 0 || product.beta != 0) buffer.check_device_access("a BLAS call", false);
}

} // namespace ga::array::blas
