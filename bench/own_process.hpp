#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace bench {

/// This program, run again with other arguments. It is stopped unless finish() was called.
class OwnProcess {
public:
  explicit OwnProcess(std::vector<std::string> words);
  OwnProcess(const OwnProcess &) = delete;
  OwnProcess &operator=(const OwnProcess &) = delete;
  ~OwnProcess();

  /// Waits, and throws unless it succeeded.
  void finish();

private:
  pid_t id_ = 0;
};

} // namespace bench
