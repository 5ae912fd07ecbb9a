// The thread that runs callbacks. A driver's own callbacks may not call the driver, and CUDA's
// are not called after an error, so this one polls.
#pragma once

#include <functional>

namespace ga {

/// Calls `then` once `is_ready` returns true or throws, with the code of what it threw.
/// Nothing is called once the process is exiting.
void when(std::function<bool()> is_ready, std::function<void(int status)> then);

} // namespace ga
