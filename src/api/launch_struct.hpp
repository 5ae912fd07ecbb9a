// The parts of a gpulaunch, checked.
#pragma once

#include "core/launch/kernel.hpp"

namespace ga {

/// As it was given, before any scheduling.
Launch unscheduled_launch(const Kernel &kernel, const gpulaunch &given);

Extent problem_size(unsigned nd, const size_t *n);

GivenArguments arguments_of(const Kernel &kernel, const gpulaunch &given);

} // namespace ga
