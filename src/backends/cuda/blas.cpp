#include "backends/cuda/blas.hpp"

#include "backends/cuda/architecture.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/library_search.hpp"
#include "backends/loaded_library.hpp"

#include <climits>
#include <complex>
#include <memory>

namespace ga::cuda {
namespace cublas {
namespace {

// What is used of cublas_api.h and library_types.h, so that the build needs neither.
enum Status : int { success = 0, alloc_failed = 3 };
enum DataType : int { real_32 = 0, real_64 = 1, real_16 = 2, complex_32 = 4, complex_64 = 5 };
enum ComputeType : int { compute_32 = 68, compute_64 = 70 };
enum PointerMode : int { on_host = 0, on_device = 1 };
constexpr int default_algorithm = -1;
constexpr int disallow_reduced_precision_reduction = 16;

using Handle = void *;
using In = const void *;
using Gemv = Status(Handle, int, int, int, In, In, int, In, int, In, void *, int);
using Ger = Status(Handle, int, int, In, In, int, In, int, void *, int);
using PlainGemm = Status(Handle, int, int, int, int, int, In, In, int, In, int, In, void *, int);
using Gemm = Status(Handle, int, int, int, int, int, In, In, DataType, int, In, DataType, int, In,
                    void *, DataType, int, ComputeType, int);
using GemmList = Status(Handle, int, int, int, int, int, In, In, DataType, int, In, DataType, int,
                        In, void *, DataType, int, int, ComputeType, int);
using GemmStrided = Status(Handle, int, int, int, int, int, In, In, DataType, int, long long, In,
                           DataType, int, long long, In, void *, DataType, int, long long, int,
                           ComputeType, int);

struct Functions {
  Status (*create)(Handle *);
  Status (*destroy)(Handle);
  Status (*set_stream)(Handle, ga_stream);
  Status (*set_math_mode)(Handle, int);
  Status (*set_pointer_mode)(Handle, PointerMode);
  const char *(*status_name)(Status);
  Status (*dot)(Handle, int, In, DataType, int, In, DataType, int, void *, DataType, DataType);
  Gemv *gemv[2]; ///< For floats, and for doubles.
  Ger *ger[2];
  PlainGemm *plain_gemm[2];
  Gemm *gemm;
  GemmList *gemm_list;
  GemmStrided *gemm_strided;
};

LoadedLibrary open_library(bool is_old_card) {
  const int major = std::min(driver_version() / 1000, is_old_card ? 12 : INT_MAX);
  const std::string advice = fmt::format(
      "BLAS on CUDA needs cuBLAS{}: install the CUDA toolkit, or pip install {}, or set "
      "GPUARRAY_CUBLAS to the library's path",
      is_old_card ? ", and on a card before sm_75 one older than 13" : "",
      major >= 13 ? "nvidia-cublas" : fmt::format("nvidia-cublas-cu{}", major));
  LibrarySearch search{{}, "cublas"};
  for (int version = major; version >= 11; --version)
    search.names.push_back(fmt::format("libcublas.so.{}", version));
  return search.load("GPUARRAY_CUBLAS", advice);
}

template <bool IsOldCard>
const Functions &functions() {
  static const Functions loaded = [] {
    const LoadedLibrary library = open_library(IsOldCard);
    Functions found{};
    library.find(found.create, "cublasCreate_v2");
    library.find(found.destroy, "cublasDestroy_v2");
    library.find(found.set_stream, "cublasSetStream_v2");
    library.find(found.set_math_mode, "cublasSetMathMode");
    library.find(found.set_pointer_mode, "cublasSetPointerMode_v2");
    library.find(found.status_name, "cublasGetStatusName");
    library.find(found.dot, "cublasDotEx");
    library.find(found.gemv[0], "cublasSgemv_v2");
    library.find(found.gemv[1], "cublasDgemv_v2");
    library.find(found.ger[0], "cublasSger_v2");
    library.find(found.ger[1], "cublasDger_v2");
    library.find(found.plain_gemm[0], "cublasSgemm_v2");
    library.find(found.plain_gemm[1], "cublasDgemm_v2");
    library.find(found.gemm, "cublasGemmEx");
    library.find(found.gemm_list, "cublasGemmBatchedEx");
    library.find(found.gemm_strided, "cublasGemmStridedBatchedEx");
    return found;
  }();
  return loaded;
}

/// Cards of one process may need different releases of the library.
struct Session {
  const Functions &api;
  Handle handle = nullptr;

  void check(Status status, const char *action) const {
    if (status != success)
      fail(status == alloc_failed ? GA_MEMORY_ERROR : GA_BLAS_ERROR, "cuBLAS failed {}: {}", action,
           api.status_name(status));
  }
};

struct Type {
  int typecode;
  size_t size;
  DataType stored;
  bool is_double;
};

const Type *type_of(int typecode) {
  static constexpr Type types[] = {{GA_HALF, 2, real_16, false},
                                   {GA_FLOAT, 4, real_32, false},
                                   {GA_DOUBLE, 8, real_64, true},
                                   {GA_CFLOAT, 8, complex_32, false},
                                   {GA_CDOUBLE, 16, complex_64, true}};
  for (const Type &type : types)
    if (type.typecode == typecode) return &type;
  return nullptr;
}

bool is_plain(int typecode) { return typecode == GA_FLOAT || typecode == GA_DOUBLE; }

int takes(const ga_blas_call *call) {
  if (!type_of(call->typecode) || std::max({call->m, call->n, call->k, call->count, call->a.step,
                                            call->b.step, call->c.step}) > INT_MAX)
    return false;
  switch (call->routine) {
  case GA_BLAS_DOT: return is_plain(call->typecode) || call->typecode == GA_HALF;
  case GA_BLAS_GEMV:
  case GA_BLAS_GER: return is_plain(call->typecode);
  case GA_BLAS_GEMM: return true;
  // cuBLAS cannot see the addresses of a list, and chooses kernels that load 16 bytes at once.
  case GA_BLAS_GEMM_LIST: return call->alignment >= 16;
  default: return false;
  }
}

void session_new(ga_context context, ga_stream stream, void **session) {
  const bool is_old_card = needs_cuda_12(device_capability(Context::of(context).device()));
  const Functions &api = is_old_card ? functions<true>() : functions<false>();
  const Current current(context);
  auto *made = new Session{api};
  *session = made;
  made->check(api.create(&made->handle), "to start");
  made->check(api.set_stream(made->handle, stream), "to take the stream");
  made->check(api.set_math_mode(made->handle, disallow_reduced_precision_reduction), "to start");
}

void session_free(ga_context context, void *session) {
  const std::unique_ptr<Session> owned(static_cast<Session *>(session));
  const Current current(context);
  if (owned->handle) owned->api.destroy(owned->handle);
}

/// alpha or beta. A complex number begins with its real part, so it serves real types too.
struct Factor {
  explicit Factor(double value) : narrow(static_cast<float>(value)), wide(value) {}
  In as(const Type &type) const { return type.is_double ? static_cast<In>(&wide) : &narrow; }

  alignas(8) std::complex<float> narrow;
  alignas(16) std::complex<double> wide;
};

Status dispatch(const Functions &api, Handle handle, const ga_blas_call &call) {
  const Type &type = *type_of(call.typecode);
  const size_t unit = call.routine == GA_BLAS_GEMM_LIST ? sizeof(void *) : type.size;
  const auto start = [&](const ga_blas_operand &operand) {
    return std::pair(memory_at(address_of(operand.memory, operand.offset * unit)),
                     static_cast<int>(operand.step));
  };
  const auto [a, lda] = start(call.a);
  const auto [b, ldb] = start(call.b);
  const auto [c, ldc] = start(call.c);
  const int m = static_cast<int>(call.m);
  const int n = static_cast<int>(call.n);
  const int k = static_cast<int>(call.k);
  const int count = static_cast<int>(call.count);
  const int turn_a = call.a.transposed;
  const int turn_b = call.b.transposed;
  const Factor factors[] = {Factor(call.alpha), Factor(call.beta)};
  const In alpha = factors[0].as(type);
  const In beta = factors[1].as(type);
  const DataType data = type.stored;
  const ComputeType compute = type.is_double ? compute_64 : compute_32;

  switch (call.routine) {
  case GA_BLAS_DOT:
    return api.dot(handle, k, a, data, lda, b, data, ldb, c, data,
                   type.is_double ? real_64 : real_32);
  case GA_BLAS_GEMV:
    return api.gemv[type.is_double](handle, turn_a, turn_a ? k : m, turn_a ? m : k, alpha, a, lda,
                                    b, ldb, beta, c, ldc);
  case GA_BLAS_GER: return api.ger[type.is_double](handle, m, n, alpha, a, lda, b, ldb, c, ldc);
  case GA_BLAS_GEMM_LIST:
    return api.gemm_list(handle, turn_a, turn_b, m, n, k, alpha, a, data, lda, b, data, ldb, beta,
                         c, data, ldc, count, compute, default_algorithm);
  default:
    if (count == 1 && is_plain(call.typecode))
      return api.plain_gemm[type.is_double](handle, turn_a, turn_b, m, n, k, alpha, a, lda, b, ldb,
                                            beta, c, ldc);
    if (count == 1)
      return api.gemm(handle, turn_a, turn_b, m, n, k, alpha, a, data, lda, b, data, ldb, beta, c,
                      data, ldc, compute, default_algorithm);
    return api.gemm_strided(handle, turn_a, turn_b, m, n, k, alpha, a, data, lda, call.a.batch_step,
                            b, data, ldb, call.b.batch_step, beta, c, data, ldc, call.c.batch_step,
                            count, compute, default_algorithm);
  }
}

void run(ga_context context, void *opened, const ga_blas_call *call) {
  const Session &session = *static_cast<Session *>(opened);
  const Functions &api = session.api;
  Handle handle = session.handle;
  const Current current(context);
  const bool is_dot = call->routine == GA_BLAS_DOT;
  if (is_dot) session.check(api.set_pointer_mode(handle, on_device), "in a product");
  const Status status = dispatch(api, handle, *call);
  if (is_dot) api.set_pointer_mode(handle, on_host);
  session.check(status, "in a product");
}

} // namespace
} // namespace cublas

const ga_blas_table &blas_table() {
  static const ga_blas_table table{sizeof table,
                                   cublas::takes,
                                   entry<cublas::session_new>,
                                   quiet_entry<cublas::session_free>,
                                   nullptr,
                                   entry<cublas::run>};
  return table;
}

} // namespace ga::cuda
