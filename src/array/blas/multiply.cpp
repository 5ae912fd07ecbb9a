#include "array/blas/multiply.hpp"

#include "array/blas/kernels.hpp"
#include "array/blas/vendor.hpp"
#include "array/run/assign.hpp"
#include "array/run/stand_ins.hpp"

namespace ga::array::blas {
namespace {

/// The same matrices in new memory, without gaps. One that the whole batch shares stays one.
Array packed(const Array &array, bool with_contents) {
  const Sizes &shape = array.layout.shape;
  const Array source =
      array.with(section(array.layout, 0, 0, array.layout.strides[0] == 0 ? 1 : shape[0]));
  Array result = allocate(array.context(), array.type,
                          contiguous(source.layout.shape, array.type.size, Order::c));
  if (with_contents) assign(result, source);
  broadcast(result.layout, shape);
  return result;
}

void multiply_copies(Vendor &vendor, const Product &product) {
  Product copy = product;
  for (Array *operand : copy.operands())
    if (!is_blas_matrix(*operand))
      *operand = packed(*operand, operand != &copy.c || copy.beta != 0);
  if (!vendor.try_queue(copy)) multiply_with_kernels(copy);
  if (copy.c.buffer.get() != product.c.buffer.get()) assign(product.c, copy.c);
}

void route(Vendor &vendor, const Product &product, bool may_copy) {
  if (product.k() == 0) return multiply_with_kernels(product);
  if (vendor.try_queue(product)) return;
  if (may_copy && !product.is_thin() && vendor.takes_packed(product, product.count()))
    return multiply_copies(vendor, product);
  if (product.count() == 1 || !product.is_large() || !vendor.takes_packed(product, 1))
    return multiply_with_kernels(product);
  for (size_t index = 0; index < product.count(); ++index) {
    Product one = product;
    for (Array *operand : one.operands())
      operand->layout = section(operand->layout, 0, index, index + 1);
    route(vendor, one, may_copy);
  }
}

} // namespace

void multiply(Product product, bool may_copy) {
  product.check();
  product.simplify();
  if (product.c.layout.count() == 0 || (product.k() == 0 && product.beta == 1)) return;

  const Element &type = product.c.type;
  const Variable variables[] = {{"", type, product.beta != 0, true}, {"", type}, {"", type}};
  const Ref<Buffer> given[] = {product.c.buffer, product.a.buffer, product.b.buffer};
  Array arrays[] = {std::move(product.c), std::move(product.a), std::move(product.b)};
  const StandIns stand_ins(arrays, variables, false);
  for (size_t index = 0; Array * operand : product.operands()) {
    *operand = std::move(arrays[index]);
    if (!may_copy && operand->buffer.get() != given[index].get() && operand->layout.count() != 0)
      fail(GA_COPY_ERROR,
           "{} is not aligned, or overlaps another operand, and nocopy forbids a copy of it",
           product.names[index]);
    ++index;
  }
  route(product.context().part<Vendor>(), product, may_copy);
  stand_ins.write_back();
}

} // namespace ga::array::blas
