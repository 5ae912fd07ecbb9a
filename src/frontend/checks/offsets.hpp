// An offset that is computed from indices, and not from addresses, is one that a compiler can fold.
// A thread's own arrays may then stay in registers, and most of their checks go.
#pragma once

#include "frontend/checks/emitter.hpp"

namespace ga::frontend::checks {

/// The bytes from `object` to `pointer`, or null unless only indexing leads from one to the other.
Value offset_by_indices(Emitter &out, Value pointer, Value object);

} // namespace ga::frontend::checks
