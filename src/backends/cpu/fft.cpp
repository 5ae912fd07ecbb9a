#include "backends/cpu/fft.hpp"

#include "backends/cpu/queue.hpp"
#include "backends/loaded_library.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace ga::cpu {
namespace fftw {
namespace {

// What is used of fftw3.h, so that the build does not need it.
constexpr unsigned any_alignment = 1U << 1, by_estimate = 1U << 6;
struct Axis {
  ptrdiff_t size;
  ptrdiff_t in_stride;
  ptrdiff_t out_stride;
};

struct Functions {
  void *(*plan)(int, const Axis *, int, const Axis *, void *, void *, int, unsigned);
  void (*run)(void *, void *, void *);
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
    library.find(found.plan, prefix + "plan_guru64_dft");
    library.find(found.run, prefix + "execute_dft");
    library.find(found.destroy, prefix + "destroy_plan");
    return found;
  }();
  return loaded;
}

/// Only running a plan is safe from several threads.
std::mutex planner_mutex;

/// Of one array of the batch, in place.
struct Plan {
  const Functions &api;
  ga_stream stream;
  size_t bytes;
  size_t batch;
  std::array<std::shared_ptr<void>, 2> ways{}; ///< Forwards and backwards.
};

class Transforms : public Job {
public:
  Transforms(const Plan &plan, const ga_fft_call &call)
      : Job(plan.batch, std::max<size_t>(grain_bytes / plan.bytes, 1),
            plan.batch * plan.bytes < grain_bytes),
        plan_(plan), call_(call) {}

  void work(uint64_t most_turns) override {
    for (; most_turns > 0; --most_turns) {
      const auto [first, end] = take();
      if (first == end) return;
      for (size_t at = first * plan_.bytes; at < end * plan_.bytes; at += plan_.bytes) {
        std::byte *const values = static_cast<std::byte *>(call_.result) + at;
        if (call_.source != call_.result)
          std::memcpy(values, static_cast<std::byte *>(call_.source) + call_.source_offset + at,
                      plan_.bytes);
        plan_.api.run(plan_.ways[call_.inverse != 0].get(), values, values);
      }
    }
  }

private:
  static constexpr size_t grain_bytes = 64 << 10;

  Plan plan_;
  ga_fft_call call_;
};

void plan_new(ga_context, ga_stream stream, const ga_fft_shape *shape, void **plan, size_t *) {
  const bool is_double = shape->typecode == GA_CDOUBLE;
  const Functions &api = is_double ? functions<true>() : functions<false>();
  Axis axes[3];
  ptrdiff_t count = 1;
  for (int k = shape->rank; k-- > 0; count *= axes[k].size)
    axes[k] = {static_cast<ptrdiff_t>(shape->sizes[k]), count, count};
  auto *made =
      new Plan{api, stream, static_cast<size_t>(count) * (is_double ? 16 : 8), shape->batch};
  *plan = made;
  // An estimate looks only at the address.
  alignas(64) std::byte model[64];
  const unsigned flags = by_estimate | (made->bytes % 16 != 0 ? any_alignment : 0);
  for (const int way : {0, 1}) {
    std::unique_lock planning(planner_mutex);
    void *const handle = api.plan(shape->rank, axes, 0, nullptr, model, model, 2 * way - 1, flags);
    planning.unlock();
    if (!handle) fail(GA_IMPL_ERROR, "FFTW failed to plan a transform");
    made->ways[way].reset(handle, [&api](void *unused) {
      const std::lock_guard lock(planner_mutex);
      api.destroy(unused);
    });
  }
}

void plan_free(ga_context, void *plan) { delete static_cast<Plan *>(plan); }

void run(ga_context, void *made, const ga_fft_call *call) {
  const Plan &plan = *static_cast<Plan *>(made);
  queue_of(plan.stream).add(std::make_unique<Transforms>(plan, *call));
}

} // namespace
} // namespace fftw

const ga_fft_table &fft_table() {
  static const ga_fft_table table{sizeof table, entry<fftw::plan_new>, fftw::plan_free,
                                  entry<fftw::run>};
  return table;
}

} // namespace ga::cpu
