// A launch, with its own copy of the arguments.
#pragma once

#include "module.hpp"

#include <array>

namespace fake {

struct Launch {
  using Shape = std::array<unsigned, 3>;

  /// Checks the shape against the limits, and the arguments against the parameters.
  Launch(CUfunction function, Shape grid, Shape block, unsigned shared, void **args);
  Work work() const;

  CUfunction function;
  Shape grid;
  Shape block;
  unsigned shared;
  bool is_cooperative = false;
  std::vector<std::string> args;
};

/// Gives `work` the accesses and the effect of a kernel that has a twin on the host.
bool run_twin(const Launch &launch, Work &work);

} // namespace fake
