// The thread that runs callbacks. A driver's own callbacks may not call the driver, and CUDA's
// are not called after an error, so this one polls.
#pragma once

#include <functional>
#include <list>

namespace ga {

/// `then` is called once `is_ready` returns true or throws, with the code of what it threw.
/// Nothing is called once the process is exiting.
struct Watch {
  std::function<bool()> is_ready;
  std::function<void(int status)> then;
};

void when(std::function<bool()> is_ready, std::function<void(int status)> then);

/// when() in two halves, of which the second cannot fail.
std::list<Watch> prepare_watch(Watch watch);
void begin_watches(std::list<Watch> watches) noexcept;

} // namespace ga
