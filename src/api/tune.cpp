#include "api/handles.hpp"
#include "api/launch_struct.hpp"
#include "core/launch/tuning/tuner.hpp"

using namespace ga;

namespace {

LaunchRequest request_of(const Kernel &kernel, const gpulaunch &given) {
  LaunchRequest request{unscheduled_launch(kernel, given), {}};
  if (given.flags & GA_LAUNCH_SCHEDULE) request.n = problem_size(request.launch.shape.nd, given.n);
  return request;
}

gputrial describe_trial(const Trial &trial, const char *message) {
  const auto &[nd, grid, block] = trial.shape;
  return {sizeof(gputrial),
          trial.variant,
          {grid[0], grid[1], grid[2]},
          {block[0], block[1], block[2]},
          trial.seconds,
          message,
          trial.status};
}

TuningOptions options_of(const Kernel &kernel, const gpulaunch &launch,
                         const gputune_options &given) {
  if (const int unknown = given.flags & ~GA_TUNE_NO_STORE)
    fail(GA_VALUE_ERROR, "{}: unknown tuning flags {:#x}", kernel.name(), unknown);
  if (!(given.tolerance >= 0))
    fail(GA_VALUE_ERROR, "{}: a tolerance is 0 or more; got {}", kernel.name(), given.tolerance);
  TuningOptions options{
      {}, given.tolerance, given.max_block, !(given.flags & GA_TUNE_NO_STORE), {}};
  for (size_t i = 0; i < given.variant_count; ++i) {
    const gpulaunch *own = given.launches ? given.launches[i] : nullptr;
    options.variants.push_back({Ref(&unwrap((&required(given.variants, "variants"))[i])),
                                request_of(kernel, own ? sized(own, "gpulaunch") : launch)});
  }
  if (given.report)
    options.report = [report = given.report, user = given.user](const Trial &trial) {
      const gputrial described = describe_trial(trial, trial.message.c_str());
      return report(user, &described) == 0;
    };
  return options;
}

} // namespace

int GpuKernel_tune(GpuKernel *k, const gpulaunch *launch, const gputune_options *tuning,
                   gputrial *best) {
  return guard([&] {
    Kernel &kernel = unwrap(k);
    const gpulaunch &given = sized(launch, "gpulaunch");
    if (best) fill_sized(best, "gputrial", describe_trial({}, ""));
    const Trial found = tune(
        kernel, request_of(kernel, given), arguments_of(kernel, given),
        options_of(kernel, given, tuning ? sized(tuning, "gputune_options") : gputune_options{}));
    if (best) fill_sized(best, "gputrial", describe_trial(found, ""));
  });
}
