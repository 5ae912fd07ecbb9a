// What a launch may use besides the buffers that it is given.
#pragma once

#include "core/compile/module.hpp"
#include "core/launch/arguments.hpp"

namespace ga {

inline bool may_reach_anywhere(const Function &function) {
  return function.reach == Reach::anywhere || !function.wide_integers.empty();
}

Reach reach_of(const Function &function, const Arguments &arguments);

} // namespace ga
