#include "array/blas/matmul.hpp"

#include "array/blas/multiply.hpp"
#include "array/codegen/walk.hpp"
#include "array/run/assign.hpp"

#include <algorithm>

namespace ga::array::blas {
namespace {

Sizes batch_shape(const Array &array) {
  return {array.layout.shape.begin(), array.layout.shape.end() - 2};
}

/// Takes the batch's axes off the operands, and merges them. Strides stay in bytes.
Axes take_batch_axes(Product &product, const Sizes &batch) {
  std::array<Layout, 3> outer;
  for (size_t index = 0; Array * operand : product.operands()) {
    Layout &layout = operand->layout;
    outer[index] = {
        batch_shape(*operand), {layout.strides.begin(), layout.strides.end() - 2}, 0, 1};
    broadcast(outer[index++], batch);
    layout.shape.erase(layout.shape.begin(), layout.shape.end() - 2);
    layout.strides.erase(layout.strides.begin(), layout.strides.end() - 2);
    insert_axis(*operand, 0);
  }
  const Layout *const layouts[] = {&outer[0], &outer[1], &outer[2]};
  Axes axes = axes_of(layouts);
  merge(axes);
  return axes;
}

/// Matrices that lie on top of each other, and that all meet one b, are one tall matrix.
bool stack_rows(Product &product, const Axis &axis) {
  const size_t rows = product.m();
  const auto continues = [&](const Array &array, int64_t stride) {
    return rows == 1 || stride == array.layout.strides[1] * static_cast<int64_t>(rows);
  };
  if (axis.strides[2] != 0 || !continues(product.c, axis.strides[0]) ||
      !continues(product.a, axis.strides[1]))
    return false;
  for (size_t index = 0; Array * operand : {&product.c, &product.a}) {
    if (rows == 1) operand->layout.strides[1] = axis.strides[index++];
    operand->layout.shape[1] *= axis.size;
  }
  return true;
}

void multiply_along(Product product, std::span<const Axis> axes) {
  if (axes.empty()) return multiply(std::move(product));
  for (size_t step = 0; step < axes.back().size; ++step) {
    multiply_along(product, axes.first(axes.size() - 1));
    for (size_t index = 0; Array * operand : product.operands())
      operand->layout.offset += axes.back().strides[index++];
  }
}

/// A product has one axis of batches. The longest gets that place, and the host walks the others.
void multiply_batches(Product product, const Sizes &batch) {
  Axes axes = take_batch_axes(product, batch);
  if (!axes.empty() && stack_rows(product, axes.front())) axes.erase(axes.begin());
  if (const auto longest = std::ranges::max_element(axes, {}, &Axis::size); longest != axes.end()) {
    for (size_t index = 0; Array * operand : product.operands()) {
      operand->layout.shape[0] = longest->size;
      operand->layout.strides[0] = longest->strides[index++];
    }
    axes.erase(longest);
  }
  multiply_along(std::move(product), axes);
}

} // namespace

Array matmul(Array a, Array b) {
  const Element type = a.type;
  if (type.kind == Kind::other || b.type.typecode != type.typecode)
    fail(GA_VALUE_ERROR, "matmul needs numbers or booleans of one type; got {} and {}", type.name,
         b.type.name);
  if (type.typecode == GA_BFLOAT16) {
    const Element wide = computed_as(type);
    return as_type(matmul(as_type(a, wide), as_type(b, wide)), type);
  }
  const Sizes left = a.layout.shape;
  const Sizes right = b.layout.shape;
  if (left.empty() || right.empty())
    fail(GA_VALUE_ERROR, "matmul needs at least one dimension in each operand; got {} and {}",
         describe(left), describe(right));
  if (left.size() == 1) insert_axis(a, 0);
  if (right.size() == 1) insert_axis(b, 1);
  if (const size_t rows = b.layout.shape[b.layout.rank() - 2]; left.back() != rows)
    fail(GA_VALUE_ERROR, "the shapes {} and {} do not multiply: {} columns meet {} rows",
         describe(left), describe(right), left.back(), rows);
  b.check_context(a.context(), "the right operand");

  Sizes batch = batch_shape(a);
  broadcast_shape(batch, batch_shape(b));
  Sizes shape = batch;
  if (left.size() > 1) shape.push_back(left[left.size() - 2]);
  if (right.size() > 1) shape.push_back(right.back());
  check_size(shape, type.size);
  Array result = allocate(a.context(), type, contiguous(std::move(shape), type.size, Order::c));
  if (result.layout.count() == 0) return result;

  Array c = result;
  if (left.size() == 1) insert_axis(c, batch.size());
  if (right.size() == 1) insert_axis(c, batch.size() + 1);
  multiply_batches({std::move(c), std::move(a), std::move(b), 1, 0, {"the result", "a", "b"}},
                   batch);
  return result;
}

} // namespace ga::array::blas
