/** @file The library's errors as exceptions. */
#pragma once

#include <gpuarray/buffer.h>
#include <gpuarray/error.h>

#include <stdexcept>
#include <string>

namespace ga {

class Error : public std::runtime_error {
public:
  Error(int code, const std::string &message) : std::runtime_error(message), code_(code) {}
  /// A ga_error.
  int code() const { return code_; }

private:
  int code_;
};

/// A source did not compile. `what()` is the compiler's log.
class CompileError : public Error {
public:
  explicit CompileError(const std::string &log) : Error(GA_IMPL_ERROR, log) {}
};

/// Throws for the result of a C function that failed.
inline void check(int code) {
  if (code != GA_NO_ERROR) throw Error(code, gpucontext_error(nullptr, code));
}

} // namespace ga
