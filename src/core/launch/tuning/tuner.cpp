#include "core/launch/tuning/tuner.hpp"

#include "core/launch/tuning/contest.hpp"
#include "core/launch/tuning/results_file.hpp"
#include "core/launch/tuning/safe_space.hpp"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

/// The caller asked to stop. It is no Error, lest it count as one trial's failure.
struct Stopped : std::exception {};

void check_same_parameters(const Kernel &variant, const Kernel &kernel) {
  if (&variant.context() != &kernel.context())
    fail(GA_VALUE_ERROR, "the variant belongs to another context");
  const auto is_same = [](const Param &a, const Param &b) {
    return a.size == b.size && a.typecode == b.typecode && a.flags == b.flags;
  };
  if (!std::ranges::equal(variant.signature().params, kernel.signature().params, is_same))
    fail(GA_VALUE_ERROR, "the variant's {} has other parameters", kernel.name());
}

Launch untuned_launch(Kernel &kernel, const LaunchRequest &request) {
  Launch launch = request.launch;
  if (!request.n) return launch;
  if (std::ranges::count(*request.n, 0) != 0)
    fail(GA_VALUE_ERROR, "{}: n is 0, so there is nothing to time", kernel.name());
  launch.shape = kernel.schedule_untuned(*request.n, launch.shape, {launch.shared});
  if (launch.is_cooperative)
    launch.shape = kernel.made_resident(launch.shape, request.launch.shape, launch.shared);
  return launch;
}

/// Another program would not know that nothing was compared.
bool is_stored(const TuningOptions &options) {
  return options.stores && std::isfinite(options.tolerance);
}

class Tuner {
public:
  Tuner(Kernel &kernel, const Arguments &arguments, const TuningOptions &options)
      : kernel_(kernel), arguments_(arguments), options_(options),
        outputs_(kernel.signature(), arguments, options.tolerance) {}

  Trial run(const LaunchRequest &request) {
    Trial best = contest(0, kernel_, request, untuned_launch(kernel_, request)).value_or(Trial());
    for (size_t variant = 1; variant <= options_.variants.size(); ++variant)
      if (const auto trial = try_variant(variant);
          trial && trial->seconds < best.seconds * (best.variant == 0 ? clear_win : 1))
        best = *trial;
    outputs_.put_back();
    kernel_.context().sync();
    for (const StoredResult &result : results_) TunedShapes::publish(result.key, result.shape);
    if (is_stored(options_) && !results_.empty()) write_results(results_);
    return best;
  }

private:
  void report(size_t variant, Trial trial) const {
    trial.variant = variant;
    if (options_.report && !options_.report(trial)) throw Stopped();
  }

  void take_reference(Contest &contest) const {
    contest.take_reference();
    if (std::isfinite(options_.tolerance) && outputs_.is_unchanged())
      fail(GA_VALUE_ERROR,
           "{}: the launch changes no byte, so a wrong shape would pass for a right one; tune on "
           "real inputs, with outputs that do not hold the answer yet",
           kernel_.name());
  }

  /// None if the variant's output is wrong.
  std::optional<Trial> contest(size_t variant, Kernel &kernel, const LaunchRequest &request,
                               const Launch &start) {
    if (options_.max_block != 0 && options_.max_block < start.shape.block_threads())
      fail(GA_VALUE_ERROR,
           "{}: max_block is {}, but tuning starts from a block of {} threads; for a smaller one, "
           "fix the launch's block (block= in Python)",
           kernel.name(), options_.max_block, start.shape.block_threads());
    Contest contest(kernel, start, arguments_, outputs_,
                    [&](const Trial &trial) { report(variant, trial); });
    if (variant == 0)
      take_reference(contest);
    else if (!contest.matches_reference())
      return std::nullopt;
    std::optional<SearchSpace> space;
    if (request.n && start.shape != request.launch.shape)
      space =
          safe_space(kernel, *request.n, request.launch, start.shape, outputs_, options_.max_block);
    Trial best = contest.run(space);
    best.variant = variant;
    if (space) {
      const auto problem = ProblemClass::of(space->n, request.launch.shape, start.shared);
      results_.push_back(
          {kernel.tuning_key(), TunedShape::of(problem, space->n, best.shape),
           formatted("{} on {}", kernel.name(), std::string_view(kernel.context().info().name))});
    }
    return best;
  }

  std::optional<Trial> try_variant(size_t variant) {
    const auto &[program, request] = options_.variants[variant - 1];
    Trial failure;
    try {
      const auto kernel = make_ref<Kernel>(*program, kernel_.name(),
                                           kernel_.facts().loops ? GA_USE_GRID_STRIDE : 0);
      check_same_parameters(*kernel, kernel_);
      const Launch start = untuned_launch(*kernel, request);
      failure.shape = start.shape;
      return contest(variant, *kernel, request, start);
    } catch (const Error &error) {
      check_survived(kernel_.context(),
                     Error(error.code(), formatted("variant {}: {}", variant, error.what())));
      failure.status = GA_TRIAL_FAILED;
      failure.message = error.what();
    }
    report(variant, failure);
    return std::nullopt;
  }

  Kernel &kernel_;
  const Arguments &arguments_;
  const TuningOptions &options_;
  Outputs outputs_;
  std::vector<StoredResult> results_;
};

} // namespace

Trial tune(Kernel &kernel, const LaunchRequest &request, const GivenArguments &given,
           const TuningOptions &options) {
  const KeptArguments arguments = kernel.keep_arguments(given);
  {
    const auto held = kernel.context().lock();
    kernel.context().refuse_recording("tuning");
  }
  if (const auto &variables = kernel.entry().module->binary()->variables;
      !variables.empty() && !options.variants.empty())
    fail(GA_VALUE_ERROR,
         "{}: variants cannot be compared, as each would have its own copy of the variable {}; "
         "pass it as an argument, or tune each build alone",
         kernel.name(), variables[0].name);
  if (is_stored(options)) check_results_writable();
  // Compilers that are still running, and work on other streams, would be timed too.
  for (const auto &variant : options.variants) succeeds([&] { variant.program->binary(); });
  kernel.context().sync();
  try {
    return Tuner(kernel, arguments.values(), options).run(request);
  } catch (const Stopped &) {
    fail(GA_MISC_ERROR, "{}: the report callback stopped the tuning", kernel.name());
  }
}

} // namespace ga
