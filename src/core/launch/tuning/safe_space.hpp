// The shapes that a kernel can be tried in. A wrong output is found by comparing it; an overrun
// must be avoided beforehand, since it damages other memory or ends the context.
#pragma once

#include "core/launch/tuning/outputs.hpp"
#include "core/launch/tuning/search.hpp"
#include "core/launch/tuning/tuner.hpp"

namespace ga {

/// `start` is the scheduler's shape, and `max_block` that of gputune_options.
SearchSpace safe_space(const Kernel &kernel, const Extent &n, const Launch &given,
                       const Shape &start, const Outputs &outputs, size_t max_block);

} // namespace ga
