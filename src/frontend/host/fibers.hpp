// The general form, in which a thread calls the plugin wherever it needs another.
#pragma once

#include "frontend/host/waits.hpp"

namespace ga::frontend::host {

/// Returns whether the function may wait for another block.
bool prepare_for_fibers(Code &code, Value function, const WaitRules &rules);

} // namespace ga::frontend::host
