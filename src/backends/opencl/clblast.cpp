#include "backends/opencl/clblast.hpp"

#include <mutex>
#include <unordered_map>

namespace ga::opencl::clblast {
namespace {

constexpr int column_major = 102;
constexpr int as_stored = 111;
constexpr int transposed = 112;
constexpr int invalid_dimension = -1017;

std::atomic<bool> is_exiting = false;

/// Calls a routine, whose parameters have the types of these arguments.
template <char Precision, int Routine, class... Args>
int invoke(Args... args) {
  static const auto function = [] {
    constexpr const char *names[] = {"dot", "gemv", "ger", "gemmWithTempBuffer"};
    int (*found)(Args...) = nullptr;
    library().find(found, fmt::format("CLBlast{}{}", Precision, names[Routine]));
    return found;
  }();
  return function(args...);
}

template <char Precision, class Scalar>
int dispatch_as(cl_command_queue queue, const ga_blas_call &call, cl_mem workspace, Scalar alpha,
                Scalar beta) {
  const auto &[a, b, c] = std::tie(call.a, call.b, call.c);
  const auto operation = [](const ga_blas_operand &x) {
    return x.transposed ? transposed : as_stored;
  };
  cl_event *const no_event = nullptr;
  switch (call.routine) {
  case GA_BLAS_DOT:
    return invoke<Precision, GA_BLAS_DOT>(call.k, c.memory, c.offset, a.memory, a.offset, a.step,
                                          b.memory, b.offset, b.step, &queue, no_event);
  case GA_BLAS_GEMV:
    return invoke<Precision, GA_BLAS_GEMV>(
        column_major, operation(a), a.transposed ? call.k : call.m, a.transposed ? call.m : call.k,
        alpha, a.memory, a.offset, a.step, b.memory, b.offset, b.step, beta, c.memory, c.offset,
        c.step, &queue, no_event);
  case GA_BLAS_GER:
    return invoke<Precision, GA_BLAS_GER>(column_major, call.m, call.n, alpha, a.memory, a.offset,
                                          a.step, b.memory, b.offset, b.step, c.memory, c.offset,
                                          c.step, &queue, no_event);
  default:
    return invoke<Precision, GA_BLAS_GEMM>(column_major, operation(a), operation(b), call.m, call.n,
                                           call.k, alpha, a.memory, a.offset, a.step, b.memory,
                                           b.offset, b.step, beta, c.memory, c.offset, c.step,
                                           &queue, no_event, workspace);
  }
}

struct Precision {
  char letter;
  int code;
  size_t size;
};

Precision precision_of(int typecode) {
  switch (typecode) {
  case GA_FLOAT: return {'S', 32, 4};
  case GA_DOUBLE: return {'D', 64, 8};
  case GA_CFLOAT: return {'C', 3232, 8};
  default: return {'Z', 6464, 16};
  }
}

using Parameters = std::unordered_map<std::string, size_t>;

/// The C interface lacks clblast::RetrieveParameters.
Parameters gemm_parameters(cl_command_queue queue, int typecode) {
  int (*retrieve)(cl_device_id, const std::string &, int, Parameters &) = nullptr;
  library().find(retrieve, "_ZN7clblast18RetrieveParametersEP13_cl_device_idRKNSt7__cxx1112basic_"
                           "stringIcSt11char_traitsIcESaIcEEENS_9PrecisionERSt13unordered_mapIS7_"
                           "mSt4hashIS7_ESt8equal_toIS7_ESaISt4pairIS8_mEEE");
  Parameters parameters;
  check_status(retrieve(cl::CommandQueue(queue, true).getInfo<CL_QUEUE_DEVICE>()(), "Xgemm",
                        precision_of(typecode).code, parameters));
  return parameters;
}

} // namespace

const LoadedLibrary &library() {
  static const LoadedLibrary *const loaded = [] {
    const char *chosen = secure_getenv("GPUARRAY_CLBLAST");
    const auto *made =
        new LoadedLibrary(chosen && *chosen ? chosen : "libclblast.so.1",
                          "BLAS on OpenCL needs CLBlast: install libclblast1 (clblast on "
                          "conda-forge), or set GPUARRAY_CLBLAST to the library's path");
    // This runs just before CLBlast destroys its cache, and a context may be closed after that.
    std::atexit([] { is_exiting = true; });
    return made;
  }();
  return *loaded;
}

void check_status(int status) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    fail_with(status, "allocating CLBlast's working memory");
  if (status != CL_SUCCESS) fail(GA_BLAS_ERROR, "CLBlast failed with the status {}", status);
}

int dispatch(cl_command_queue queue, const ga_blas_call &call, cl_mem workspace) {
  const auto alpha = static_cast<float>(call.alpha);
  const auto beta = static_cast<float>(call.beta);
  switch (call.typecode) {
  case GA_FLOAT: return dispatch_as<'S'>(queue, call, workspace, alpha, beta);
  case GA_DOUBLE: return dispatch_as<'D'>(queue, call, workspace, call.alpha, call.beta);
  case GA_CFLOAT:
    return dispatch_as<'C'>(queue, call, workspace, cl_float2{{alpha, 0}}, cl_float2{{beta, 0}});
  default:
    return dispatch_as<'Z'>(queue, call, workspace, cl_double2{{call.alpha, 0}},
                            cl_double2{{call.beta, 0}});
  }
}

// A routine builds its kernels before it looks at its arguments.
void build(cl_command_queue queue, int routine, int typecode) {
  // Before 1.6.1, the second of two threads that build one routine fails.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  ga_blas_call empty{};
  empty.routine = routine;
  empty.typecode = typecode;
  if (const int status = dispatch(queue, empty, nullptr); status != invalid_dimension)
    check_status(status);
}

// An operand with an offset is always copied, so the rest of its layout does not matter.
size_t workspace_size(cl_command_queue queue, int typecode, size_t m, size_t n, size_t k) {
  int (*ask)(int, int, int, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
             cl_command_queue *, size_t *) = nullptr;
  library().find(ask, fmt::format("CLBlast{}GemmTempBufferSize", precision_of(typecode).letter));
  size_t bytes = 0;
  check_status(ask(column_major, as_stored, as_stored, m, n, k, 1, m, 1, k, 1, m, &queue, &bytes));
  return bytes;
}

// With GEMMK = 1 the kernel needs m padded to NWG and n to MWG, and before 1.6.3 gets the reverse.
// No call tells the version, but the padding shows in the workspace of a long, thin product.
bool pads_wrongly(cl_command_queue queue, int typecode) {
  Parameters parameters = gemm_parameters(queue, typecode);
  const size_t mwg = parameters["MWG"];
  const size_t nwg = parameters["NWG"];
  if (parameters["GEMMK"] != 1 || mwg == nwg) return false;
  const size_t n = std::max(mwg, nwg);
  const size_t k = size_t{1} << 40;
  return workspace_size(queue, typecode, 1, n, k) / element_size(typecode) / k != nwg + n;
}

size_t element_size(int typecode) { return precision_of(typecode).size; }

void clear_cache() {
  if (is_exiting) return;
  int (*clear)() = nullptr;
  library().find(clear, "CLBlastClearCache");
  clear();
}

} // namespace ga::opencl::clblast
