#include "backends/opencl/blas.hpp"

#include "backends/loaded_library.hpp"
#include "backends/opencl/driver.hpp"

#include <climits>

namespace ga::opencl {
namespace clblast {
namespace {

// What is used of clblast_c.h, so that the build does not need it.
constexpr int column_major = 102;
constexpr int as_stored = 111;
constexpr int transposed = 112;
constexpr int invalid_dimension = -1017;

const LoadedLibrary &library() {
  static const LoadedLibrary *const loaded = [] {
    const char *chosen = secure_getenv("GPUARRAY_CLBLAST");
    return new LoadedLibrary(chosen && *chosen ? chosen : "libclblast.so.1",
                             "BLAS on OpenCL needs CLBlast: install libclblast1 (clblast on "
                             "conda-forge), or set GPUARRAY_CLBLAST to the library's path");
  }();
  return *loaded;
}

/// Calls a routine, whose parameters have the types of these arguments.
template <char Precision, int Routine, class... Args>
int invoke(cl_command_queue queue, Args... args) {
  static const auto function = [] {
    constexpr const char *names[] = {"dot", "gemv", "ger", "gemm"};
    int (*found)(Args..., cl_command_queue *, cl_event *) = nullptr;
    library().find(found, fmt::format("CLBlast{}{}", Precision, names[Routine]));
    return found;
  }();
  return function(args..., &queue, nullptr);
}

template <char Precision, class Scalar>
int dispatch_as(cl_command_queue queue, const ga_blas_call &call, Scalar alpha, Scalar beta) {
  const auto &[a, b, c] = std::tie(call.a, call.b, call.c);
  const auto operation = [](const ga_blas_operand &x) {
    return x.transposed ? transposed : as_stored;
  };
  switch (call.routine) {
  case GA_BLAS_DOT:
    return invoke<Precision, GA_BLAS_DOT>(queue, call.k, c.memory, c.offset, a.memory, a.offset,
                                          a.step, b.memory, b.offset, b.step);
  case GA_BLAS_GEMV:
    return invoke<Precision, GA_BLAS_GEMV>(
        queue, column_major, operation(a), a.transposed ? call.k : call.m,
        a.transposed ? call.m : call.k, alpha, a.memory, a.offset, a.step, b.memory, b.offset,
        b.step, beta, c.memory, c.offset, c.step);
  case GA_BLAS_GER:
    return invoke<Precision, GA_BLAS_GER>(queue, column_major, call.m, call.n, alpha, a.memory,
                                          a.offset, a.step, b.memory, b.offset, b.step, c.memory,
                                          c.offset, c.step);
  default:
    return invoke<Precision, GA_BLAS_GEMM>(
        queue, column_major, operation(a), operation(b), call.m, call.n, call.k, alpha, a.memory,
        a.offset, a.step, b.memory, b.offset, b.step, beta, c.memory, c.offset, c.step);
  }
}

int dispatch(void *session, const ga_blas_call &call) {
  auto *queue = static_cast<cl_command_queue>(session);
  const auto alpha = static_cast<float>(call.alpha);
  const auto beta = static_cast<float>(call.beta);
  switch (call.typecode) {
  case GA_FLOAT: return dispatch_as<'S'>(queue, call, alpha, beta);
  case GA_DOUBLE: return dispatch_as<'D'>(queue, call, call.alpha, call.beta);
  case GA_CFLOAT: return dispatch_as<'C'>(queue, call, cl_float2{{alpha, 0}}, cl_float2{{beta, 0}});
  default:
    return dispatch_as<'Z'>(queue, call, cl_double2{{call.alpha, 0}}, cl_double2{{call.beta, 0}});
  }
}

void check_status(int status) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    fail_with(status, "allocating CLBlast's working memory");
  if (status != CL_SUCCESS) fail(GA_BLAS_ERROR, "CLBlast failed with the status {}", status);
}

// Halves are left out, since CLBlast adds them up as halves. So are batches, each kind of which
// costs a long build of its own. Its kernels index with an int.
int takes(const ga_blas_call *call) {
  const bool is_real = call->typecode == GA_FLOAT || call->typecode == GA_DOUBLE;
  const bool is_complex = call->typecode == GA_CFLOAT || call->typecode == GA_CDOUBLE;
  if (call->count != 1 || call->reach > INT_MAX) return false;
  switch (call->routine) {
  case GA_BLAS_DOT:
  case GA_BLAS_GER: return is_real;
  case GA_BLAS_GEMV: return is_real && (call->beta != 0 || call->c.step == 1);
  case GA_BLAS_GEMM: return (is_real || is_complex) && call->m > 1 && call->n > 1;
  default: return false;
  }
}

void session_new(ga_context, ga_stream stream, void **session) {
  library();
  *session = stream;
}

// A routine builds its kernels before it looks at its arguments.
void prepare(ga_context, void *session, int routine, int typecode) {
  ga_blas_call empty{};
  empty.routine = routine;
  empty.typecode = typecode;
  if (const int status = dispatch(session, empty); status != invalid_dimension)
    check_status(status);
}

void run(ga_context, void *session, const ga_blas_call *call) {
  // CLBlast's gemv multiplies the old values by a beta of 0, which keeps a NaN.
  if (call->routine == GA_BLAS_GEMV && call->beta == 0) {
    const double zero = 0;
    const size_t size = call->typecode == GA_DOUBLE ? sizeof(double) : sizeof(float);
    check(clEnqueueFillBuffer(static_cast<cl_command_queue>(session),
                              static_cast<cl_mem>(call->c.memory), &zero, size,
                              call->c.offset * size, call->m * size, 0, nullptr, nullptr),
          "a fill");
  }
  check_status(dispatch(session, *call));
}

} // namespace
} // namespace clblast

const ga_blas_table &blas_table() {
  static const ga_blas_table table{sizeof table,
                                   clblast::takes,
                                   entry<clblast::session_new>,
                                   [](ga_context, void *) {},
                                   entry<clblast::prepare>,
                                   entry<clblast::run>};
  return table;
}

} // namespace ga::opencl
