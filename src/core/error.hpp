// The one error type, and each thread's last message.
#pragma once

#include <fmt/core.h>
#include <gpuarray/error.h>

#include <stdexcept>
#include <string>

namespace ga {

class Error : public std::runtime_error {
public:
  Error(int code, const std::string &message) : std::runtime_error(message), code_(code) {}
  int code() const { return code_; }

private:
  int code_;
};

/// Out of line, so that one file alone compiles fmt.
std::string vformatted(fmt::string_view pattern, fmt::format_args args);

template <class... Args>
std::string formatted(fmt::format_string<const Args &...> pattern, const Args &...args) {
  return vformatted(pattern, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void
fail(int code, fmt::format_string<const Args &...> pattern, const Args &...args) {
  throw Error(code, vformatted(pattern, fmt::make_format_args(args...)));
}

/// In a catch block: makes the exception this thread's last message, and returns its code.
int report_exception() noexcept;

/// Empty if nothing has failed on this thread.
const char *last_message() noexcept;

/// Runs clean-up whose failure has no one to be reported to.
template <class Action>
bool succeeds(Action &&action) noexcept {
  try {
    action();
    return true;
  } catch (...) {
    return false;
  }
}

} // namespace ga
