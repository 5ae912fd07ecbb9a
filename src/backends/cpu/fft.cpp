#include "backends/cpu/fft.hpp"

#include "backends/cpu/queue.hpp"
#include "backends/loaded_library.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <mutex>
#include <vector>

namespace ga::cpu {
namespace fftw {
namespace {

// What is used of fftw3.h, so that the build does not need it.
constexpr unsigned by_estimate = 1U << 6;
constexpr size_t alignment = 16;
struct Axis {
  ptrdiff_t size;
  ptrdiff_t in_stride;
  ptrdiff_t out_stride;
};

struct Functions {
  void *(*plan_complex)(int, const Axis *, int, const Axis *, void *, void *, int, unsigned);
  void *(*plan_real[2])(int, const Axis *, int, const Axis *, void *, void *, unsigned);
  void (*run[3])(void *, void *, void *); ///< For each ga_fft_kind.
  void (*destroy)(void *);
};

template <bool IsDouble>
const Functions &functions() {
  static const Functions loaded = [] {
    const plugin::LoadedLibrary library(
        IsDouble ? "libfftw3.so.3" : "libfftw3f.so.3",
        "Fourier transforms on cpu0 need FFTW 3: install libfftw3-single3 and libfftw3-double3");
    const std::string prefix = IsDouble ? "fftw_" : "fftwf_";
    Functions found{};
    library.find(found.plan_complex, prefix + "plan_guru64_dft");
    library.find(found.plan_real[0], prefix + "plan_guru64_dft_r2c");
    library.find(found.plan_real[1], prefix + "plan_guru64_dft_c2r");
    library.find(found.run[GA_FFT_COMPLEX], prefix + "execute_dft");
    library.find(found.run[GA_FFT_FROM_REAL], prefix + "execute_dft_r2c");
    library.find(found.run[GA_FFT_TO_REAL], prefix + "execute_dft_c2r");
    library.find(found.destroy, prefix + "destroy_plan");
    return found;
  }();
  return loaded;
}

/// Only running a plan is safe from several threads.
std::mutex planner_mutex;

/// Of one aligned line, in place.
std::shared_ptr<void> line_plan(const Functions &api, int kind, size_t size, bool inverse) {
  // An estimate looks only at the address.
  alignas(alignment) std::byte model[alignment];
  const Axis axis{static_cast<ptrdiff_t>(size), 1, 1};
  std::unique_lock planning(planner_mutex);
  void *const handle =
      kind == GA_FFT_COMPLEX
          ? api.plan_complex(1, &axis, 0, nullptr, model, model, inverse ? 1 : -1, by_estimate)
          : api.plan_real[kind == GA_FFT_TO_REAL](1, &axis, 0, nullptr, model, model, by_estimate);
  planning.unlock();
  if (!handle) fail(GA_IMPL_ERROR, "FFTW failed to plan a transform");
  return {handle, [&api](void *unused) {
            const std::lock_guard lock(planner_mutex);
            api.destroy(unused);
          }};
}

/// The transforms along one axis. A pass for each axis lets all threads share one array.
struct Pass {
  void (*run)(void *, void *, void *);
  std::array<std::shared_ptr<void>, 2> ways; ///< Forwards and backwards.
  int kind;
  size_t size;
  size_t outer;  ///< The lines are those of an array of the shape (outer, length, inner).
  size_t length; ///< Of the complex line.
  size_t inner;
};

struct Plan {
  ga_stream stream;
  bool is_double;
  int kind;
  std::vector<Pass> passes{};
};

template <class Real>
class PassJob : public Job {
public:
  PassJob(const Pass &pass, bool inverse, const void *source, void *result)
      : Job(pass.outer * strips(pass), std::max<size_t>(grain / (pass.length * width(pass)), 1),
            pass.outer * pass.length * pass.inner < grain),
        pass_(pass), plan_(pass.ways[inverse].get()), source_(source), result_(result) {}

  void work(uint64_t most_turns) override {
    std::vector<Complex> scratch;
    for (; most_turns > 0; --most_turns) {
      const auto [first, end] = take();
      if (first == end) return;
      for (size_t part = first; part < end; ++part) {
        if (pass_.inner == 1)
          transform_row(part, scratch);
        else
          transform_strip(part, scratch);
      }
    }
  }

private:
  using Complex = std::complex<Real>;
  static constexpr size_t grain = (64 << 10) / sizeof(Complex);

  /// The columns in a strip, which has two cache lines of each row.
  static size_t width(const Pass &pass) { return std::min(pass.inner, 128 / sizeof(Complex)); }
  static size_t strips(const Pass &pass) { return (pass.inner - 1) / width(pass) + 1; }

  void transform_row(size_t row, std::vector<Complex> &scratch) const {
    const auto reals = [&](int kind) { return pass_.kind == kind ? pass_.size : 2 * pass_.length; };
    const size_t given = reals(GA_FFT_FROM_REAL), made = reals(GA_FFT_TO_REAL);
    const Real *const from = static_cast<const Real *>(source_) + row * given;
    Real *const to = static_cast<Real *>(result_) + row * made;
    void *line = to;
    if (pass_.kind == GA_FFT_TO_REAL || reinterpret_cast<uintptr_t>(to) % alignment != 0) {
      scratch.resize(pass_.length);
      line = scratch.data();
    }
    if (line != from) std::memcpy(line, from, given * sizeof(Real));
    pass_.run(plan_, line, line);
    if (line != to) std::memcpy(to, line, made * sizeof(Real));
  }

  /// In the result. FFTW's estimates do badly on long strides, so columns are copied to rows.
  void transform_strip(size_t strip, std::vector<Complex> &scratch) const {
    const size_t left = strip % strips(pass_) * width(pass_);
    const size_t columns = std::min(width(pass_), pass_.inner - left);
    Complex *const corner =
        static_cast<Complex *>(result_) + strip / strips(pass_) * pass_.length * pass_.inner + left;
    // An odd number of cache lines keeps the rows in different sets.
    const size_t pitch = ((pass_.length * sizeof(Complex) + 63) / 64 | 1) * 64 / sizeof(Complex);
    scratch.resize(pitch * width(pass_));
    for (size_t k = 0; k < pass_.length; ++k)
      for (size_t column = 0; column < columns; ++column)
        scratch[column * pitch + k] = corner[k * pass_.inner + column];
    for (size_t column = 0; column < columns; ++column)
      pass_.run(plan_, &scratch[column * pitch], &scratch[column * pitch]);
    for (size_t k = 0; k < pass_.length; ++k)
      for (size_t column = 0; column < columns; ++column)
        corner[k * pass_.inner + column] = scratch[column * pitch + k];
  }

  Pass pass_;
  void *plan_;
  const void *source_;
  void *result_;
};

void plan_new(ga_context, ga_stream stream, const ga_fft_shape *shape, void **plan, size_t *) {
  const bool is_double = shape->typecode == GA_CDOUBLE;
  const Functions &api = is_double ? functions<true>() : functions<false>();
  auto *made = new Plan{stream, is_double, shape->kind};
  *plan = made;
  size_t outer = shape->batch, inner = 1;
  for (int k = 0; k < shape->rank; ++k) outer *= shape->sizes[k];
  for (int k = shape->rank; k-- > 0;) {
    const int kind = k + 1 == shape->rank ? shape->kind : GA_FFT_COMPLEX;
    const size_t size = shape->sizes[k], length = kind == GA_FFT_COMPLEX ? size : size / 2 + 1;
    const auto forwards = line_plan(api, kind, size, false);
    const auto backwards = kind == GA_FFT_COMPLEX ? line_plan(api, kind, size, true) : forwards;
    outer /= size;
    made->passes.push_back(
        {api.run[kind], {forwards, backwards}, kind, size, outer, length, inner});
    inner *= length;
  }
  if (shape->kind == GA_FFT_TO_REAL) std::ranges::reverse(made->passes);
}

void plan_free(ga_context, void *plan) { delete static_cast<Plan *>(plan); }

void run(ga_context, void *made, const ga_fft_call *call) {
  const Plan &plan = *static_cast<Plan *>(made);
  void *const source = static_cast<std::byte *>(call->source) + call->source_offset;
  for (const Pass &pass : plan.passes) {
    void *const result = pass.inner > 1 && plan.kind == GA_FFT_TO_REAL ? source : call->result;
    std::unique_ptr<Job> job;
    if (plan.is_double)
      job = std::make_unique<PassJob<double>>(pass, call->inverse != 0, source, result);
    else
      job = std::make_unique<PassJob<float>>(pass, call->inverse != 0, source, result);
    queue_of(plan.stream).add(std::move(job));
  }
}

} // namespace
} // namespace fftw

const ga_fft_table &fft_table() {
  static const ga_fft_table table{sizeof table, entry<fftw::plan_new>, fftw::plan_free,
                                  entry<fftw::run>, 1};
  return table;
}

} // namespace ga::cpu
