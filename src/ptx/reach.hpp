// Tells which memory a kernel may use, from where each of its addresses comes from. Work on other
// streams is ordered by the answer, so a doubt counts as the wider one.
#pragma once

#include "ptx/module.hpp"

#include <gpuarray/backend.h>

#include <vector>

namespace ga::ptx {

struct Reach {
  ga_reach extent = GA_REACH_UNKNOWN;
  size_t unwritten = 0; ///< As in a ga_kernel_info.
};

/// `is_pointer` has an item for each parameter. GA_REACH_UNKNOWN where the answer depends on a
/// function that was not inlined.
Reach reach_of(const Module &module, const Kernel &kernel, const std::vector<bool> &is_pointer);

} // namespace ga::ptx
