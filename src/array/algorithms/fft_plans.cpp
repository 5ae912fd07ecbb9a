#include "array/algorithms/fft_plans.hpp"

#include "core/memory/ordering.hpp"

#include <gpuarray/backend_fft.h>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace ga::array {
namespace {

struct FftPlan {
  FftPlan(Context &context, ga_free free) : handle(context.resources(), free) {}

  std::array<size_t, 6> key{};
  Resource handle;
  size_t workspace = 0;
};

class FftPlans : public ContextPart {
public:
  explicit FftPlans(Context &context) : context_(context) {}

  void drop_caches() noexcept override {
    decltype(latest_) dropped;
    const std::lock_guard lock(mutex_);
    dropped.swap(latest_);
  }

  std::shared_ptr<FftPlan> plan_for(const ga_fft_table &table, const ga_fft_shape &shape) {
    const std::array key = {static_cast<size_t>(shape.typecode),
                            shape.sizes[0],
                            shape.sizes[1],
                            shape.sizes[2],
                            shape.batch,
                            static_cast<size_t>(shape.kind)};
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(latest_, key, &FftPlan::key);
    if (found != latest_.end()) {
      latest_.splice(latest_.begin(), latest_, found);
      return latest_.front();
    }
    if (latest_.size() == most_kept) latest_.pop_back();
    auto made = std::make_shared<FftPlan>(context_, table.plan_free);
    made->key = key;
    const auto alive = context_.keep_alive();
    context_.device().plugin().check(table.plan_new(context_.native(), context_.stream().native(),
                                                    &shape, made->handle.out(), &made->workspace));
    latest_.push_front(made);
    return made;
  }

private:
  /// A plan can hold device memory.
  static constexpr size_t most_kept = 16;

  Context &context_;
  std::mutex mutex_;
  std::list<std::shared_ptr<FftPlan>> latest_;
};

const ga_fft_table &fft_table_of(const Context &context) {
  const auto *table = context.device().plugin().table<ga_fft_table>(GA_FFT_TABLE);
  // A library's kernels loop for as long as the operands are.
  if (!table || context.info().loop_limit != 0)
    fail(GA_DEVSUP_ERROR, "{} has no Fourier transforms", context.device().id());
  return *table;
}

} // namespace

bool fft_takes_reals(const Context &context) { return fft_table_of(context).takes_reals != 0; }

void run_fft(const Array &result, const Array &source, size_t rank, bool inverse) {
  Context &context = result.context();
  const ga_fft_table &table = fft_table_of(context);
  const int kind = source.type.kind != Kind::complex   ? GA_FFT_FROM_REAL
                   : result.type.kind != Kind::complex ? GA_FFT_TO_REAL
                                                       : GA_FFT_COMPLEX;
  const int typecode = (kind == GA_FFT_TO_REAL ? source : result).type.typecode;
  if (typecode == GA_CDOUBLE && !context.info().has_double)
    fail(GA_DEVSUP_ERROR, "{} has no doubles; cast the array to float32", context.device().id());
  const Layout &signal = (kind == GA_FFT_TO_REAL ? result : source).layout;
  ga_fft_shape shape{sizeof shape, typecode, static_cast<int>(rank), {}, signal.count(), kind};
  for (size_t k = 0; k < rank; ++k) {
    shape.sizes[k] = signal.shape[signal.rank() - rank + k];
    shape.batch /= shape.sizes[k];
  }
  const std::shared_ptr<FftPlan> plan = context.part<FftPlans>().plan_for(table, shape);
  const Ref<Buffer> workspace =
      plan->workspace > 0 ? Buffer::allocate(context, plan->workspace) : result.buffer;
  const ga_fft_call call{sizeof call,           inverse,
                         source.buffer->native, static_cast<size_t>(source.layout.offset),
                         result.buffer->native, plan->workspace > 0 ? workspace->native : nullptr};
  const Access accesses[] = {source.buffer->access(kind == GA_FFT_TO_REAL),
                             result.buffer->access(true), workspace->access(true)};
  const auto held = context.lock();
  context.refuse_recording("a Fourier transform");
  Submission work(context.stream(), default_order, accesses);
  context.device().plugin().check(table.run(context.native(), plan->handle.get(), &call));
  work.commit({"launch", "fft"});
}

} // namespace ga::array
