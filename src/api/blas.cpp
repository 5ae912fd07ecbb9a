#include "api/array_struct.hpp"
#include "api/blas_options.hpp"
#include "array/blas/matmul.hpp"
#include "array/blas/multiply.hpp"

#include <gpuarray/blas.h>

using namespace ga;
using namespace ga::array;
using namespace ga::array::blas;

namespace {

/// An argument as a batch of matrices. A vector is a column, and so a row if it is transposed.
struct Factor {
  Factor(const GpuArray *given, const char *name, size_t rank,
         const cb_transpose &operation = cb_no_trans)
      : array(unwrap(given, name)), name(name) {
    if (array.type.kind != Kind::real || array.type.typecode == GA_BFLOAT16)
      fail(GA_INVALID_ERROR, "{} is {}, and BLAS takes half, single and double precision", name,
           array.type.name);
    if (array.layout.rank() != rank)
      fail(GA_VALUE_ERROR, "{} has the shape {}, and must have {} dimensions", name,
           describe(array.layout.shape), rank);
    if (rank < 3) insert_axis(array, 0);
    while (array.layout.rank() < 3) insert_axis(array, array.layout.rank());
    if (is_transposed(operation)) transpose(array);
    shape = {given->dimensions, rank};
    is_turned = rank > 1 && is_transposed(operation);
  }

  std::string description() const {
    return formatted("{}{} of shape {}", is_turned ? "the transpose of " : "", name,
                     describe({shape.begin(), shape.end()}));
  }

  Array array;
  const char *name;
  std::span<const size_t> shape;
  bool is_turned;
};

void multiply_arrays(double alpha, Factor a, Factor b, double beta, Factor c, int nocopy) {
  const Sizes &left = a.array.layout.shape;
  const Sizes &right = b.array.layout.shape;
  if (left[0] != right[0] || left[2] != right[1])
    fail(GA_VALUE_ERROR, "{} and {} do not multiply", a.description(), b.description());
  if (!std::ranges::equal(c.array.layout.shape, std::array{left[0], left[1], right[2]}))
    fail(GA_VALUE_ERROR, "{} cannot hold the product of {} and {}", c.description(),
         a.description(), b.description());
  multiply({std::move(c.array),
            std::move(a.array),
            std::move(b.array),
            alpha,
            beta,
            {c.name, a.name, b.name}},
           !nocopy);
}

} // namespace

int GpuArray_matmul(GpuArray *result, const GpuArray *a, const GpuArray *b) {
  return guard_new(result, [&] { return matmul(unwrap(a, "a"), unwrap(b, "b")); });
}

int GpuArray_rdot(GpuArray *X, GpuArray *Y, GpuArray *Z, int nocopy) {
  return guard([&] {
    multiply_arrays(1, {X, "X", 1, cb_trans}, {Y, "Y", 1}, 0, {Z, "Z", 0}, nocopy);
  });
}

int GpuArray_rgemv(cb_transpose transA, double alpha, GpuArray *A, GpuArray *X, double beta,
                   GpuArray *Y, int nocopy) {
  return guard([&] {
    multiply_arrays(alpha, {A, "A", 2, transA}, {X, "X", 1}, beta, {Y, "Y", 1}, nocopy);
  });
}

int GpuArray_rgemm(cb_transpose transA, cb_transpose transB, double alpha, GpuArray *A, GpuArray *B,
                   double beta, GpuArray *C, int nocopy) {
  return guard([&] {
    multiply_arrays(alpha, {A, "A", 2, transA}, {B, "B", 2, transB}, beta, {C, "C", 2}, nocopy);
  });
}

int GpuArray_rger(double alpha, GpuArray *X, GpuArray *Y, GpuArray *A, int nocopy) {
  return guard([&] {
    multiply_arrays(alpha, {X, "X", 1}, {Y, "Y", 1, cb_trans}, 1, {A, "A", 2}, nocopy);
  });
}

int GpuArray_rgemmBatch_3d(cb_transpose transA, cb_transpose transB, double alpha, GpuArray *A,
                           GpuArray *B, double beta, GpuArray *C, int nocopy) {
  return guard([&] {
    multiply_arrays(alpha, {A, "A", 3, transA}, {B, "B", 3, transB}, beta, {C, "C", 3}, nocopy);
  });
}
