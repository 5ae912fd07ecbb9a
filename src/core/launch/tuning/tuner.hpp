// Finds the quickest shape and variant of a kernel that gives the right output.
#pragma once

#include "core/launch/kernel.hpp"

#include <gpuarray/tune.h>

namespace ga {

/// A launch whose zeros are still to be filled.
struct LaunchRequest {
  Launch launch;
  std::optional<Extent> n; ///< Without it, nothing is scheduled.
};

struct Trial {
  size_t variant = 0;
  Shape shape{1, {}, {}};
  double seconds = 0;
  gputrial_status status = GA_TRIAL_TIMED;
  std::string message;
};

/// See gputune_options.
struct TuningOptions {
  struct Variant {
    Ref<Program> program;
    LaunchRequest request;
  };

  std::vector<Variant> variants;
  double tolerance = 0;
  size_t max_block = 0;
  bool stores = true;
  /// Returns whether to go on.
  std::function<bool(const Trial &)> report;
};

Trial tune(Kernel &kernel, const LaunchRequest &request, const GivenArguments &given,
           const TuningOptions &options);

} // namespace ga
