// Which arrays a view takes.
#pragma once

#include "core/compile/binary.hpp"

namespace ga {

/// Refuses an array of another type or rank than view `index` has, a read-only one for a view that
/// writes, and one that is not aligned if its buffer starts at `position`.
void check_view(const Signature &signature, size_t index, const GpuArray &array, size_t position,
                bool pads_triples);

/// After check_view(), refuses an array that reaches outside a buffer of `size` bytes.
void check_view_is_inside(const Signature &signature, size_t index, const GpuArray &array,
                          size_t size);

/// Whether its first `rank` axes suit what view.cuh assumes of a compact view. `element` is the
/// bytes of one, or 0 if they are not known, and `start` the offset that the kernel adds.
bool is_compact(const GpuArray &array, size_t rank, size_t element, size_t start);

bool has_elements(const GpuArray &array);

} // namespace ga
