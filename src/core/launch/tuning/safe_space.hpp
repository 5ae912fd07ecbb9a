// The shapes that a kernel can be tried in. The overrun of a buffer ends in its margin, and is
// found there; that of shared memory or of a variable must be avoided beforehand.
#pragma once

#include "core/launch/kernel.hpp"
#include "core/launch/tuning/outputs.hpp"
#include "core/launch/tuning/search.hpp"

namespace ga {

/// By how many times, rounded up, memory that is sized by the shape may have to grow.
size_t growth(const Shape &from, const Shape &to);

/// `start` is the scheduler's shape, and `max_block` that of gputune_options.
SearchSpace safe_space(const Kernel &kernel, const Extent &n, const Launch &given,
                       const Shape &start, const Outputs &outputs, Reach reach, size_t max_block);

} // namespace ga
