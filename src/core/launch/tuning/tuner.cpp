#include "core/launch/tuning/tuner.hpp"

#include "core/launch/reach.hpp"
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
    launch.shape = kernel.made_resident(launch.shape, *request.n, request.launch);
  return launch;
}

/// Memory that is reached in these ways can be neither copied nor compared.
void check_reach(const Kernel &kernel, const Arguments &arguments) {
  if (reach_of(*kernel.entry().function, arguments) != Reach::anywhere) return;
  const Module &module = *kernel.entry().module;
  const ga_backend &backend = kernel.context().backend();
  // A backend that has no addresses gives none for a kernel to follow.
  if (backend.flags & GA_BACKEND_ADDRESSES)
    fail(GA_VALUE_ERROR,
         "{}: it may follow an address in a struct, an array, an integer or a variable, and tuning "
         "could not keep that memory as it is; build it from source, with each array an argument "
         "of its own",
         kernel.name());
  if (backend.module_has_variables && module.has_variables() && module.binary()->variables.empty())
    fail(GA_VALUE_ERROR,
         "{}: its program has variables, which tuning could not put back on {}; pass them as "
         "arguments",
         kernel.name(), kernel.context().device().id());
}

/// Another program would not know that nothing was compared, or that checks were timed too.
bool is_stored(const Kernel &kernel, const TuningOptions &options) {
  return options.stores && std::isfinite(options.tolerance) &&
         kernel.signature().checks == GA_CHECKS_NONE;
}

/// A variant that is ready to run, or why it is not.
struct Rival {
  Ref<Kernel> kernel;
  Launch start;
  std::optional<Error> problem;
};

Rival rival_of(const TuningOptions::Variant &variant, const Kernel &kernel,
               const Arguments &arguments) {
  try {
    const auto rival = make_ref<Kernel>(*variant.program, kernel.name(),
                                        kernel.facts().loops ? GA_USE_GRID_STRIDE : 0);
    check_same_parameters(*rival, kernel);
    check_reach(*rival, arguments);
    if (reach_of(*rival->entry().function, arguments) == Reach::writes_variables)
      fail(GA_VALUE_ERROR, "the variant writes variables that the kernel does not have");
    return {rival, untuned_launch(*rival, variant.request), {}};
  } catch (const Error &error) {
    return {{}, {}, error};
  }
}

size_t greatest_growth(const Launch &start, const std::vector<Rival> &rivals) {
  size_t greatest = 1;
  for (const Rival &rival : rivals)
    if (!rival.problem) greatest = std::max(greatest, growth(start.shape, rival.start.shape));
  return greatest;
}

size_t unwritten_by_all(const Kernel &kernel, const std::vector<Rival> &rivals) {
  size_t unwritten = kernel.signature().unwritten;
  for (const Rival &rival : rivals)
    if (!rival.problem) unwritten &= rival.kernel->signature().unwritten;
  return unwritten;
}

class Tuner {
public:
  Tuner(Kernel &kernel, const Launch &start, std::vector<Rival> rivals, const Arguments &arguments,
        const TuningOptions &options)
      : kernel_(kernel), start_(start), rivals_(std::move(rivals)), options_(options),
        sandbox_(kernel.signature(), arguments, greatest_growth(start, rivals_),
                 unwritten_by_all(kernel, rivals_)),
        outputs_(sandbox_.parts, *kernel.entry().module, options.tolerance),
        stopwatch_(kernel.context()) {}

  Trial run(const LaunchRequest &request) {
    Trial best = contest(0, kernel_, request, start_).value_or(Trial());
    for (size_t variant = 1; variant <= options_.variants.size(); ++variant)
      if (const auto trial = try_variant(variant);
          trial && trial->seconds < best.seconds * (best.variant == 0 ? clear_win : 1))
        best = *trial;
    outputs_.put_back();
    kernel_.context().sync();
    for (const StoredResult &result : results_) TunedShapes::publish(result.key, result.shape);
    if (is_stored(kernel_, options_) && !results_.empty()) write_results(results_);
    return best;
  }

private:
  void report(size_t variant, Trial trial) const {
    trial.variant = variant;
    if (options_.report && !options_.report(trial)) throw Stopped();
  }

  /// None if the variant's output is wrong.
  std::optional<Trial> contest(size_t variant, Kernel &kernel, const LaunchRequest &request,
                               const Launch &start) {
    if (options_.max_block != 0 && options_.max_block < start.shape.block_threads())
      fail(GA_VALUE_ERROR,
           "{}: max_block is {}, but tuning starts from a block of {} threads; for a smaller one, "
           "fix the launch's block (block= in Python)",
           kernel.name(), options_.max_block, start.shape.block_threads());
    const Arguments &arguments = sandbox_.arguments.values();
    const bool searches = request.n && start.shape != request.launch.shape;
    Contest contest(kernel, start, arguments, outputs_, stopwatch_,
                    [&](const Trial &trial) { report(variant, trial); });
    if (variant == 0)
      outputs_.take_reference(kernel.name(), searches || !rivals_.empty(),
                              [&] { contest.run_once(); });
    else if (!contest.matches_reference())
      return std::nullopt;
    std::optional<SearchSpace> space;
    if (searches)
      space = safe_space(kernel, *request.n, request.launch, start.shape, outputs_,
                         reach_of(*kernel.entry().function, arguments), options_.max_block);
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
    const Rival &rival = rivals_[variant - 1];
    Trial failure;
    try {
      if (rival.problem) throw Error(*rival.problem);
      failure.shape = rival.start.shape;
      return contest(variant, *rival.kernel, options_.variants[variant - 1].request, rival.start);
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
  Launch start_;
  std::vector<Rival> rivals_;
  const TuningOptions &options_;
  Sandbox sandbox_;
  Outputs outputs_;
  Stopwatch stopwatch_;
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
  check_reach(kernel, arguments.values());
  const Launch start = untuned_launch(kernel, request);
  if (is_stored(kernel, options)) check_results_writable();
  // Compilers that are still running, and work on other streams, would be timed too.
  std::vector<Rival> rivals;
  rivals.reserve(options.variants.size());
  for (const auto &variant : options.variants)
    rivals.push_back(rival_of(variant, kernel, arguments.values()));
  kernel.context().sync();
  try {
    return Tuner(kernel, start, std::move(rivals), arguments.values(), options).run(request);
  } catch (const Stopped &) {
    fail(GA_MISC_ERROR, "{}: the report callback stopped the tuning", kernel.name());
  }
}

} // namespace ga
