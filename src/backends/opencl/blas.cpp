#include "backends/opencl/blas.hpp"

#include "backends/opencl/clblast.hpp"

#include <algorithm>
#include <climits>
#include <map>

namespace ga::opencl {
namespace {

/// Smaller pieces than this allows would be slow,
constexpr size_t least_workspace = size_t{8} << 20;
/// and larger ones no faster.
constexpr size_t most_workspace = size_t{256} << 20;

struct Session {
  cl_command_queue queue;
  cl::Buffer workspace;
  size_t workspace_size = 0;
  std::map<int, bool> pads_wrongly; ///< For each type.
};

/// The sizes of a gemm.
struct Piece {
  size_t m;
  size_t n;
  size_t k;
};

// Halves are left out, since CLBlast adds them up as halves. So are batches, each kind of which
// costs a long build of its own, and deep products with few results, which it pads many times over
// and gives to one block. Its kernels index with an int.
int takes(const ga_blas_call *call) {
  const bool is_real = call->typecode == GA_FLOAT || call->typecode == GA_DOUBLE;
  const bool is_complex = call->typecode == GA_CFLOAT || call->typecode == GA_CDOUBLE;
  if (call->count != 1 || call->reach > INT_MAX) return false;
  switch (call->routine) {
  case GA_BLAS_DOT:
  case GA_BLAS_GER: return is_real;
  case GA_BLAS_GEMV: return is_real && (call->beta != 0 || call->c.step == 1);
  case GA_BLAS_GEMM:
    return (is_real || is_complex) && call->m > 1 && call->n > 1 &&
           (call->m * call->n > 256 || call->k < 4096);
  default: return false;
  }
}

void session_new(ga_context, ga_stream stream, void **session) {
  clblast::library();
  *session = new Session{static_cast<cl_command_queue>(stream), {}, 0, {}};
}

void session_free(ga_context, void *session) { delete static_cast<Session *>(session); }

void prepare(ga_context context, void *session, int routine, int typecode) {
  Context::of(context).has_blas_programs = true;
  clblast::build(static_cast<Session *>(session)->queue, routine, typecode);
}

size_t workspace_allowed(const Context &context, Session &session, const ga_blas_call &call) {
  if (!session.pads_wrongly.contains(call.typecode))
    session.pads_wrongly.emplace(call.typecode,
                                 clblast::pads_wrongly(session.queue, call.typecode));
  // Small pieces go to another kernel, which needs none.
  if (session.pads_wrongly.at(call.typecode)) return 0;
  const size_t operands =
      (call.m * call.k + call.k * call.n + call.m * call.n) * clblast::element_size(call.typecode);
  return std::min<size_t>(std::clamp(operands + operands / 4, least_workspace, most_workspace),
                          context.device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
}

/// Halves the product until its workspace is allowed, and allocates that.
Piece make_room(const Context &context, Session &session, const ga_blas_call &call) {
  const size_t allowed = workspace_allowed(context, session, call);
  Piece piece{call.m, call.n, call.k};
  const auto need = [&] {
    return clblast::workspace_size(session.queue, call.typecode, piece.m, piece.n, piece.k);
  };
  size_t needed = need();
  for (; needed > allowed; needed = need()) {
    size_t &side = piece.m >= piece.n ? piece.m : piece.n;
    size_t &longest = side >= piece.k ? side : piece.k;
    if (longest == 1)
      fail(GA_BLAS_ERROR, "this CLBlast gives wrong results with the device's tuning parameters; "
                          "install 1.6.3 or later");
    longest = (longest + 1) / 2;
  }
  if (needed > session.workspace_size) {
    session.workspace_size = 0;
    session.workspace = cl::Buffer();
    session.workspace = new_device_buffer(context, needed);
    session.workspace_size = needed;
  }
  return piece;
}

ga_blas_operand moved_to(ga_blas_operand operand, size_t row, size_t column) {
  operand.offset += operand.transposed ? row * operand.step + column : column * operand.step + row;
  return operand;
}

// Left to itself, gemm allocates padded copies of all three operands, which can be many times their
// size, and aborts if it cannot have them.
void run_gemm(const Context &context, Session &session, const ga_blas_call &call) {
  const Piece piece = make_room(context, session, call);
  for (size_t row = 0; row < call.m; row += piece.m)
    for (size_t column = 0; column < call.n; column += piece.n)
      for (size_t depth = 0; depth < call.k; depth += piece.k) {
        ga_blas_call part = call;
        part.m = std::min(piece.m, call.m - row);
        part.n = std::min(piece.n, call.n - column);
        part.k = std::min(piece.k, call.k - depth);
        part.a = moved_to(call.a, row, depth);
        part.b = moved_to(call.b, depth, column);
        part.c = moved_to(call.c, row, column);
        if (depth > 0) part.beta = 1;
        clblast::check_status(clblast::dispatch(session.queue, part, session.workspace()));
      }
}

void run(ga_context context, void *handle, const ga_blas_call *call) {
  Session &session = *static_cast<Session *>(handle);
  // CLBlast's gemv multiplies the old values by a beta of 0, which keeps a NaN.
  if (call->routine == GA_BLAS_GEMV && call->beta == 0) {
    const double zero = 0;
    const size_t size = clblast::element_size(call->typecode);
    check(clEnqueueFillBuffer(session.queue, static_cast<cl_mem>(call->c.memory), &zero, size,
                              call->c.offset * size, call->m * size, 0, nullptr, nullptr),
          "a fill");
  }
  if (call->routine == GA_BLAS_GEMM)
    run_gemm(Context::of(context), session, *call);
  else
    clblast::check_status(clblast::dispatch(session.queue, *call, nullptr));
  check_wait(clFlush(session.queue), "starting a product");
}

} // namespace

const ga_blas_table &blas_table() {
  static const ga_blas_table table{sizeof table, takes,          entry<session_new>,
                                   session_free, entry<prepare>, entry<run>};
  return table;
}

} // namespace ga::opencl
