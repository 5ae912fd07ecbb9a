// Lets processes that compile one source do so one after another.
#pragma once

#include <string_view>

namespace ga::opencl {

/// PoCL replaces a file in its cache at the end of a build. A process that takes the binary of the
/// same source just then gets one without that file, and loading it aborts.
class BuildTurn {
public:
  /// Waits for the turn, but gives up on a process that seems to have stopped.
  explicit BuildTurn(std::string_view source);
  BuildTurn(const BuildTurn &) = delete;
  BuildTurn &operator=(const BuildTurn &) = delete;
  ~BuildTurn();

private:
  int socket_;
};

} // namespace ga::opencl
