#include "own_process.hpp"

#include "device.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace bench {

OwnProcess::OwnProcess(std::vector<std::string> words) {
  std::string self = own_executable();
  std::vector<char *> arguments{self.data()};
  for (std::string &word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  if (const int error =
          posix_spawn(&id_, self.c_str(), nullptr, nullptr, arguments.data(), environ))
    throw std::system_error(error, std::generic_category(), self);
}

OwnProcess::~OwnProcess() {
  if (id_ != 0 && kill(id_, SIGKILL) == 0) waitpid(id_, nullptr, 0);
}

void OwnProcess::finish() {
  int status = 0;
  if (waitpid(std::exchange(id_, 0), &status, 0) < 0 || status != 0)
    throw std::runtime_error("the second process failed");
}

} // namespace bench
