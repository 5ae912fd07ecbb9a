#include "backends/cuda/fft.hpp"

#include "backends/cuda/architecture.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/library_search.hpp"
#include "backends/loaded_library.hpp"

#include <memory>
#include <optional>

namespace ga::cuda {
namespace cufft {
namespace {

// What is used of cufft.h, so that the build does not need it.
enum Status : int { success = 0, alloc_failed = 2 };
/// For floats and for doubles, the cufftType of each ga_fft_kind.
constexpr int types[2][3] = {{0x29, 0x2a, 0x2c}, {0x69, 0x6a, 0x6c}};
using Handle = int;
using Size = long long;

struct Functions {
  Status (*create)(Handle *);
  Status (*destroy)(Handle);
  Status (*set_auto_allocation)(Handle, int);
  Status (*make_plan)(Handle, int, Size *, Size *, Size, Size, Size *, Size, Size, int, Size,
                      size_t *);
  Status (*set_stream)(Handle, ga_stream);
  Status (*set_work_area)(Handle, void *);
  Status (*run_complex[2])(Handle, void *, void *, int); ///< For floats, and for doubles.
  Status (*run_from_real[2])(Handle, void *, void *);
  Status (*run_to_real[2])(Handle, void *, void *);
};

/// CUDA 13 has cuFFT 12, and CUDA 12 has cuFFT 11.
LoadedLibrary open_library(bool is_old_card) {
  const int major = is_old_card ? std::min(driver_version() / 1000, 12) : driver_version() / 1000;
  const std::string advice = fmt::format(
      "Fourier transforms on CUDA need cuFFT: install the CUDA toolkit, or pip install {}, or set "
      "GPUARRAY_CUFFT to the library's path",
      major >= 13 ? "nvidia-cufft" : fmt::format("nvidia-cufft-cu{}", major));
  LibrarySearch search{{}, "cufft"};
  for (int version = major - 1; version >= 10; --version)
    search.names.push_back(fmt::format("libcufft.so.{}", version));
  return search.load("GPUARRAY_CUFFT", advice);
}

template <bool IsOldCard>
const Functions &functions() {
  static const Functions loaded = [] {
    const LoadedLibrary library = open_library(IsOldCard);
    Functions found{};
    library.find(found.create, "cufftCreate");
    library.find(found.destroy, "cufftDestroy");
    library.find(found.set_auto_allocation, "cufftSetAutoAllocation");
    library.find(found.make_plan, "cufftMakePlanMany64");
    library.find(found.set_stream, "cufftSetStream");
    library.find(found.set_work_area, "cufftSetWorkArea");
    library.find(found.run_complex[0], "cufftExecC2C");
    library.find(found.run_complex[1], "cufftExecZ2Z");
    library.find(found.run_from_real[0], "cufftExecR2C");
    library.find(found.run_from_real[1], "cufftExecD2Z");
    library.find(found.run_to_real[0], "cufftExecC2R");
    library.find(found.run_to_real[1], "cufftExecZ2D");
    return found;
  }();
  return loaded;
}

struct Plan {
  const Functions &api;
  bool is_double;
  int kind;
  std::optional<Handle> handle{};
};

void check_status(Status status, const char *action) {
  if (status != success)
    fail(status == alloc_failed ? GA_MEMORY_ERROR : GA_IMPL_ERROR, "cuFFT failed {}, with code {}",
         action, static_cast<int>(status));
}

void plan_new(ga_context context, ga_stream stream, const ga_fft_shape *shape, void **plan,
              size_t *workspace) {
  const bool is_old_card = needs_cuda_12(device_capability(Context::of(context).device()));
  const Functions &api = is_old_card ? functions<true>() : functions<false>();
  const Current current(context);
  auto *made = new Plan{api, shape->typecode == GA_CDOUBLE, shape->kind};
  *plan = made;
  Handle handle = 0;
  check_status(api.create(&handle), "to start");
  made->handle = handle;
  Size sizes[3];
  std::ranges::copy(shape->sizes, sizes);
  check_status(api.set_auto_allocation(handle, 0), "to start");
  check_status(api.make_plan(handle, shape->rank, sizes, nullptr, 1, 0, nullptr, 1, 0,
                             types[made->is_double][shape->kind], static_cast<Size>(shape->batch),
                             workspace),
               "to plan a transform");
  check_status(api.set_stream(handle, stream), "to take the stream");
}

void plan_free(ga_context context, void *plan) {
  const std::unique_ptr<Plan> owned(static_cast<Plan *>(plan));
  const Current current(context);
  if (owned->handle) owned->api.destroy(*owned->handle);
}

void run(ga_context context, void *made, const ga_fft_call *call) {
  const Plan &plan = *static_cast<Plan *>(made);
  const Handle handle = plan.handle.value_or(0);
  const Current current(context);
  if (call->workspace)
    check_status(plan.api.set_work_area(handle, call->workspace), "in a transform");
  void *const source = memory_at(address_of(call->source, call->source_offset));
  const auto &run_real =
      plan.kind == GA_FFT_TO_REAL ? plan.api.run_to_real : plan.api.run_from_real;
  check_status(plan.kind == GA_FFT_COMPLEX
                   ? plan.api.run_complex[plan.is_double](handle, source, call->result,
                                                          call->inverse ? 1 : -1)
                   : run_real[plan.is_double](handle, source, call->result),
               "in a transform");
}

} // namespace
} // namespace cufft

const ga_fft_table &fft_table() {
  static const ga_fft_table table{sizeof table, entry<cufft::plan_new>,
                                  quiet_entry<cufft::plan_free>, entry<cufft::run>, 1};
  return table;
}

} // namespace ga::cuda
