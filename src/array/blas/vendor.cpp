#include "array/blas/vendor.hpp"

#include <algorithm>
#include <set>

namespace ga::array::blas {
namespace {

/// A batch of matrices. Strides count elements.
struct Matrix {
  ga_memory memory;
  size_t offset;
  size_t rows;
  size_t columns;
  int64_t next;
  int64_t down;
  int64_t across;

  Matrix transposed() const { return {memory, offset, columns, rows, next, across, down}; }
};

Matrix matrix_of(const Array &array) {
  const Layout &layout = array.layout;
  const auto size = static_cast<int64_t>(layout.itemsize);
  return {array.buffer->native,
          static_cast<size_t>(layout.offset / size),
          layout.shape[1],
          layout.shape[2],
          layout.shape[0] == 1 ? 0 : layout.strides[0] / size,
          layout.strides[1] / size,
          layout.strides[2] / size};
}

using Operand = std::optional<ga_blas_operand>;

Operand operand_of(const Matrix &matrix, int64_t step, size_t least) {
  if (step < static_cast<int64_t>(least) || matrix.next < 0) return {};
  return {{matrix.memory, matrix.offset, static_cast<size_t>(step),
           static_cast<size_t>(matrix.next), 0}};
}

Operand as_column(const Matrix &matrix) {
  return operand_of(matrix, matrix.rows == 1 ? 1 : matrix.down, 1);
}

Operand as_column_major(const Matrix &matrix) {
  if (matrix.rows != 1 && matrix.down != 1) return {};
  return operand_of(matrix, matrix.columns == 1 ? static_cast<int64_t>(matrix.rows) : matrix.across,
                    matrix.rows);
}

Operand in_either_order(const Matrix &matrix) {
  if (const Operand plain = as_column_major(matrix)) return plain;
  Operand turned = as_column_major(matrix.transposed());
  if (turned) turned->transposed = 1;
  return turned;
}

struct Matrices {
  Matrix c;
  Matrix a;
  Matrix b;

  /// The same sums, which is how column-major routines write a row-major result.
  Matrices transposed() const { return {c.transposed(), b.transposed(), a.transposed()}; }
};

Matrices matrices_of(const Product &product) {
  return {matrix_of(product.c), matrix_of(product.a), matrix_of(product.b)};
}

ga_blas_call call_for(const Product &product) {
  ga_blas_call call{};
  call.struct_size = sizeof call;
  call.typecode = product.c.type.typecode;
  call.count = product.count();
  call.alpha = product.alpha;
  call.beta = product.beta;
  for (const Array *operand : product.operands())
    call.reach = std::max(call.reach, bounds(operand->layout).end / operand->type.size);
  return call;
}

/// Completes the call, if the product is a case of the routine.
bool describe_as(int routine, const Matrices &matrices, ga_blas_call &call) {
  const auto &[c, a, b] = matrices;
  call.routine = routine;
  call.m = c.rows;
  call.n = c.columns;
  call.k = a.columns;
  const auto with = [&](const Operand &left, const Operand &right, const Operand &result) {
    if (!left || !right || !result) return false;
    call.a = *left;
    call.b = *right;
    call.c = *result;
    return true;
  };
  switch (routine) {
  case GA_BLAS_DOT:
    return call.count == 1 && call.m == 1 && call.n == 1 && call.alpha == 1 && call.beta == 0 &&
           with(as_column(a.transposed()), as_column(b), as_column(c));
  case GA_BLAS_GEMV:
    return call.count == 1 && call.n == 1 && with(in_either_order(a), as_column(b), as_column(c));
  case GA_BLAS_GER:
    return call.count == 1 && call.k == 1 && call.beta == 1 &&
           with(as_column(a), as_column(b.transposed()), as_column_major(c));
  default: return with(in_either_order(a), in_either_order(b), as_column_major(c));
  }
}

} // namespace

bool is_blas_matrix(const Array &array) { return in_either_order(matrix_of(array)).has_value(); }

struct Vendor::Session {
  Session(Context &context, ga_free free) : handle(context.resources(), free) {}

  Resource handle;
  std::mutex preparing;
  std::set<std::pair<int, int>> prepared; ///< Routines and types.
};

// A vendor's kernels loop for as long as the operands are.
Vendor::Vendor(Context &context)
    : context_(context), table_(context.info().loop_limit == 0
                                    ? context.device().plugin().table<ga_blas_table>(GA_BLAS_TABLE)
                                    : nullptr) {}

std::shared_ptr<Vendor::Session> Vendor::session() {
  const std::lock_guard lock(mutex_);
  if (session_) return session_;
  const auto made = std::make_shared<Session>(context_, table_->session_free);
  const auto alive = context_.keep_alive();
  context_.device().plugin().check(
      table_->session_new(context_.native(), context_.stream().native(), made->handle.out()));
  return session_ = made;
}

void Vendor::open() {
  context_.check_alive();
  if (table_) session();
}

void Vendor::close() noexcept {
  std::shared_ptr<Session> closed;
  const std::lock_guard lock(mutex_);
  closed.swap(session_);
}

void Vendor::queue(const ga_blas_call &call, std::span<const Access> accesses) {
  static constexpr const char *names[] = {"dot", "gemv", "ger", "gemm", "gemm of lists"};
  const Plugin &plugin = context_.device().plugin();
  const std::shared_ptr<Session> used = session();
  // A build can take many seconds, for which the context's lock would hold up every other thread.
  if (table_->prepare) {
    const std::lock_guard lock(used->preparing);
    if (!used->prepared.contains({call.routine, call.typecode})) {
      const auto alive = context_.keep_alive();
      plugin.check(
          table_->prepare(context_.native(), used->handle.get(), call.routine, call.typecode));
      used->prepared.emplace(call.routine, call.typecode);
    }
  }
  const auto held = context_.lock();
  Submission work(context_.stream(), default_order, accesses);
  plugin.check(table_->run(context_.native(), used->handle.get(), &call));
  work.commit({"launch", names[call.routine]});
}

bool Vendor::try_queue(const Product &product) {
  const Matrices matrices = matrices_of(product);
  ga_blas_call call = call_for(product);
  for (const int routine : {GA_BLAS_DOT, GA_BLAS_GEMV, GA_BLAS_GER, GA_BLAS_GEMM}) {
    for (const Matrices &form : {matrices, matrices.transposed()}) {
      if (!describe_as(routine, form, call) || !takes(call)) continue;
      const Access accesses[] = {product.a.buffer->access(false), product.b.buffer->access(false),
                                 product.c.buffer->access(true)};
      queue(call, accesses);
      return true;
    }
  }
  return false;
}

bool Vendor::takes_packed(const Product &product, size_t count) const {
  const auto packed = [](size_t rows, size_t columns) {
    const auto size = static_cast<int64_t>(rows * columns);
    return Matrix{nullptr, 0, rows, columns, size, 1, static_cast<int64_t>(rows)};
  };
  const size_t m = product.m();
  const size_t n = product.n();
  const size_t k = product.k();
  ga_blas_call call = call_for(product);
  call.count = count;
  call.reach = count * std::max({m * n, m * k, k * n});
  return describe_as(GA_BLAS_GEMM, {packed(m, n), packed(m, k), packed(k, n)}, call) && takes(call);
}

std::optional<ga_blas_call> Vendor::list_call(const Product &model, size_t count,
                                              size_t alignment) const {
  Matrices matrices = matrices_of(model);
  matrices.c.offset = 0;
  matrices.a.offset = 1;
  matrices.b.offset = 2;
  ga_blas_call call = call_for(model);
  call.count = count;
  call.alignment = alignment;
  for (const Matrices &form : {matrices, matrices.transposed()})
    if (describe_as(GA_BLAS_GEMM_LIST, form, call) && takes(call)) return call;
  return {};
}

} // namespace ga::array::blas
