#include "api/blas_options.hpp"
#include "api/handles.hpp"
#include "array/blas/list.hpp"
#include "array/blas/multiply.hpp"
#include "array/blas/vendor.hpp"

using namespace ga;
using namespace ga::array;
using namespace ga::array::blas;

namespace {

/// How a matrix or vector lies, wherever it is. All counts elements.
struct Form {
  const char *name;
  size_t rows;
  size_t columns;
  int64_t down;
  int64_t across;
};

template <class Count>
int64_t scaled(Count count, int64_t unit, const char *name) {
  int64_t result = 0;
  if (__builtin_mul_overflow(count, unit, &result))
    fail(GA_VALUE_ERROR, "{} reaches further than 2^63 bytes", name);
  return result;
}

/// `rows` and `columns` are those of op(matrix).
Form matrix(const char *name, const cb_order &order, const cb_transpose &operation, size_t rows,
            size_t columns, size_t leading) {
  const bool by_rows = is_row_major(order) != is_transposed(operation);
  if (const size_t least = by_rows ? columns : rows; leading < least && rows != 0 && columns != 0)
    fail(GA_VALUE_ERROR, "the leading dimension of {} is {}, and must be at least {}", name,
         leading, least);
  const int64_t step = scaled(leading, 1, name);
  return {name, rows, columns, by_rows ? step : 1, by_rows ? 1 : step};
}

Form column(const char *name, size_t size, auto increment) {
  return {name, size, 1, scaled(increment, 1, name), 0};
}

Form row(const char *name, size_t size, auto increment) {
  return {name, 1, size, 0, scaled(increment, 1, name)};
}

struct Forms {
  Form a;
  Form b;
  Form c;
};

Forms gemv_forms(const cb_order &order, const cb_transpose &operation, size_t m, size_t n,
                 size_t lda, auto incX, auto incY) {
  return {matrix("A", order, operation, m, n, lda), column("X", n, incX), column("Y", m, incY)};
}

Forms ger_forms(const cb_order &order, size_t m, size_t n, auto incX, auto incY, size_t lda) {
  return {column("X", m, incX), row("Y", n, incY), matrix("A", order, cb_no_trans, m, n, lda)};
}

Forms gemm_forms(const cb_order &order, const cb_transpose &transA, const cb_transpose &transB,
                 size_t m, size_t n, size_t k, size_t lda, size_t ldb, size_t ldc) {
  return {matrix("A", order, transA, m, k, lda), matrix("B", order, transB, k, n, ldb),
          matrix("C", order, cb_no_trans, m, n, ldc)};
}

/// Where the first of a batch is, and how far apart they lie.
struct Start {
  gpudata *buffer;
  size_t offset;
  ssize_t stride = 0;
};

/// It may reach outside the buffer.
Array array_at(const Start &start, const Form &form, size_t count, const Element &type) {
  const auto bytes = [&](auto elements) {
    return scaled(elements, static_cast<int64_t>(type.size), form.name);
  };
  Layout layout{{count, form.rows, form.columns},
                {bytes(start.stride), bytes(form.down), bytes(form.across)},
                bytes(start.offset),
                type.size};
  check_size(layout.shape, type.size);
  if ((form.down < 0 || form.across < 0) && layout.count() != 0) {
    const int64_t lowest = std::exchange(layout.offset, 0);
    if (__builtin_sub_overflow(lowest, bounds(layout).begin, &layout.offset))
      fail(GA_VALUE_ERROR, "{} reaches further than 2^63 bytes", form.name);
  }
  return {Ref(&unwrap(&required(start.buffer, form.name))), std::move(layout), type};
}

Product product_at(int typecode, const Forms &forms, double alpha, Start a, Start b, double beta,
                   Start c, size_t count) {
  const Element type = element_of(typecode);
  return {array_at(c, forms.c, count, type),
          array_at(a, forms.a, count, type),
          array_at(b, forms.b, count, type),
          alpha,
          beta,
          {forms.c.name, forms.a.name, forms.b.name}};
}

void run(int typecode, const Forms &forms, double alpha, Start a, Start b, double beta, Start c,
         size_t count = 1) {
  Product product = product_at(typecode, forms, alpha, a, b, beta, c, count);
  for (size_t index = 0; const Array *operand : product.operands()) {
    try {
      operand->check_bounds();
    } catch (const Error &error) {
      fail(error.code(), "{} is out of bounds: {}", product.names[index], error.what());
    }
    ++index;
  }
  multiply(std::move(product));
}

struct Starts {
  gpudata **buffers;
  size_t *offsets;

  Place at(size_t number, const char *name) const {
    if (!buffers || !offsets) fail(GA_VALUE_ERROR, "the list {} or its offsets are NULL", name);
    if (!buffers[number]) fail(GA_VALUE_ERROR, "{}[{}] is NULL", name, number);
    return {&unwrap(buffers[number]), offsets[number]};
  }
};

void run_list(int typecode, const Forms &forms, double alpha, Starts a, Starts b, double beta,
              Starts c, size_t count) {
  if (count == 0) return;
  std::vector<blas::Entry> entries;
  for (size_t i = 0; i < count; ++i)
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): `count` may be nonsense.
    entries.push_back({c.at(i, forms.c.name), a.at(i, forms.a.name), b.at(i, forms.b.name)});
  multiply_list(product_at(typecode, forms, alpha, {*a.buffers, 0}, {*b.buffers, 0}, beta,
                           {*c.buffers, 0}, 1),
                entries);
}

template <class Body>
int guard_batch(int flags, Body body) {
  return guard([&] {
    if (flags != 0) fail(GA_INVALID_ERROR, "flags must be 0; got {}", flags);
    body();
  });
}

} // namespace

int gpublas_setup(gpucontext *ctx) {
  return guard([&] { unwrap(ctx).part<Vendor>().open(); });
}

void gpublas_teardown(gpucontext *ctx) {
  if (ctx) guard([&] { unwrap(ctx).part<Vendor>().close(); });
}

const char *gpublas_error(gpucontext *ctx) { return gpucontext_error(ctx, GA_NO_ERROR); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUARRAY_DEFINE_BLAS(letter, typecode, Scalar)                                             \
  int gpublas_##letter##dot(size_t N, gpudata *X, size_t offX, size_t incX, gpudata *Y,            \
                            size_t offY, size_t incY, gpudata *Z, size_t offZ) {                   \
    return guard([&] {                                                                             \
      run(typecode, {row("X", N, incX), column("Y", N, incY), column("Z", 1, 1)}, 1, {X, offX},    \
          {Y, offY}, 0, {Z, offZ});                                                                \
    });                                                                                            \
  }                                                                                                \
                                                                                                   \
  int gpublas_##letter##gemv(cb_order order, cb_transpose transA, size_t M, size_t N,              \
                             Scalar alpha, gpudata *A, size_t offA, size_t lda, gpudata *X,        \
                             size_t offX, int incX, Scalar beta, gpudata *Y, size_t offY,          \
                             int incY) {                                                           \
    return guard([&] {                                                                             \
      if (is_transposed(transA)) std::swap(M, N);                                                  \
      run(typecode, gemv_forms(order, transA, M, N, lda, incX, incY), alpha, {A, offA}, {X, offX}, \
          beta, {Y, offY});                                                                        \
    });                                                                                            \
  }                                                                                                \
                                                                                                   \
  int gpublas_##letter##gemm(cb_order order, cb_transpose transA, cb_transpose transB, size_t M,   \
                             size_t N, size_t K, Scalar alpha, gpudata *A, size_t offA,            \
                             size_t lda, gpudata *B, size_t offB, size_t ldb, Scalar beta,         \
                             gpudata *C, size_t offC, size_t ldc) {                                \
    return guard([&] {                                                                             \
      run(typecode, gemm_forms(order, transA, transB, M, N, K, lda, ldb, ldc), alpha, {A, offA},   \
          {B, offB}, beta, {C, offC});                                                             \
    });                                                                                            \
  }                                                                                                \
                                                                                                   \
  int gpublas_##letter##ger(cb_order order, size_t M, size_t N, Scalar alpha, gpudata *X,          \
                            size_t offX, int incX, gpudata *Y, size_t offY, int incY, gpudata *A,  \
                            size_t offA, size_t lda) {                                             \
    return guard([&] {                                                                             \
      run(typecode, ger_forms(order, M, N, incX, incY, lda), alpha, {X, offX}, {Y, offY}, 1,       \
          {A, offA});                                                                              \
    });                                                                                            \
  }                                                                                                \
                                                                                                   \
  int gpublas_##letter##gemm3D(cb_order order, cb_transpose transA, cb_transpose transB, size_t M, \
                               size_t N, size_t K, Scalar alpha, gpudata *A, size_t offA,          \
                               size_t lda, ssize_t strideA, gpudata *B, size_t offB, size_t ldb,   \
                               ssize_t strideB, Scalar beta, gpudata *C, size_t offC, size_t ldc,  \
                               ssize_t strideC, size_t batchCount, int flags) {                    \
    return guard_batch(flags, [&] {                                                                \
      run(typecode, gemm_forms(order, transA, transB, M, N, K, lda, ldb, ldc), alpha,              \
          {A, offA, strideA}, {B, offB, strideB}, beta, {C, offC, strideC}, batchCount);           \
    });                                                                                            \
  }                                                                                                \
                                                                                                   \
  int gpublas_##letter##gemmBatch(                                                                 \
      cb_order order, cb_transpose transA, cb_transpose transB, size_t M, size_t N, size_t K,      \
      Scalar alpha, gpudata **A, size_t *offA, size_t lda, gpudata **B, size_t *offB, size_t ldb,  \
      Scalar beta, gpudata **C, size_t *offC, size_t ldc, size_t batchCount, int flags) {          \
    return guard_batch(flags, [&] {                                                                \
      run_list(typecode, gemm_forms(order, transA, transB, M, N, K, lda, ldb, ldc), alpha,         \
               {A, offA}, {B, offB}, beta, {C, offC}, batchCount);                                 \
    });                                                                                            \
  }                                                                                                \
                                                                                                   \
  int gpublas_##letter##gemvBatch(                                                                 \
      cb_order order, cb_transpose transA, size_t M, size_t N, Scalar alpha, gpudata **A,          \
      size_t *offA, size_t lda, gpudata **x, size_t *offX, size_t incX, Scalar beta, gpudata **y,  \
      size_t *offY, size_t incY, size_t batchCount, int flags) {                                   \
    return guard_batch(flags, [&] {                                                                \
      if (is_row_major(order)) std::swap(M, N);                                                    \
      run_list(typecode, gemv_forms(order, transA, M, N, lda, incX, incY), alpha, {A, offA},       \
               {x, offX}, beta, {y, offY}, batchCount);                                            \
    });                                                                                            \
  }                                                                                                \
                                                                                                   \
  int gpublas_##letter##gerBatch(cb_order order, size_t M, size_t N, Scalar alpha, gpudata **x,    \
                                 size_t *offX, size_t incX, gpudata **y, size_t *offY,             \
                                 size_t incY, gpudata **A, size_t *offA, size_t lda,               \
                                 size_t batchCount, int flags) {                                   \
    return guard_batch(flags, [&] {                                                                \
      run_list(typecode, ger_forms(order, M, N, incX, incY, lda), alpha, {x, offX}, {y, offY}, 1,  \
               {A, offA}, batchCount);                                                             \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUARRAY_DEFINE_BLAS(h, GA_HALF, float)
GPUARRAY_DEFINE_BLAS(s, GA_FLOAT, float)
GPUARRAY_DEFINE_BLAS(d, GA_DOUBLE, double)
