// The general form, in which a thread calls the plugin wherever it needs another.
#pragma once

#include "frontend/host/survey.hpp"

namespace ga::frontend::host {

/// Returns whether the function may wait for another block.
bool prepare_for_fibers(Code &code, Value function, bool trusts_values);

} // namespace ga::frontend::host
