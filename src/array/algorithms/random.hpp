// Random numbers, with the meanings in random.h.
#pragma once

#include "array/ops/array.hpp"

namespace ga::array {

/// `distribution` is a gpudistribution.
void draw_reals(const Array &out, const Array &state, int distribution, double offset,
                double scale);

/// `low` has the bits of the least, and the greatest is `range` more.
void draw_integers(const Array &out, const Array &state, int64_t low, uint64_t range);

} // namespace ga::array
