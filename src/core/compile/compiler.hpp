// Turns a source into a binary, in whichever form of it compiles, with no cache.
#pragma once

#include "core/compile/binary.hpp"
#include "core/compile/source.hpp"
#include "core/compile/target.hpp"
#include "core/compile/unit.hpp"

#include <span>

namespace ga {

/// A source that did not compile.
class CompileError : public Error {
public:
  CompileError(int code, const std::string &message, std::string log)
      : Error(code, message), log_(std::make_shared<std::string>(std::move(log))) {}
  const std::string &log() const { return *log_; }

private:
  std::shared_ptr<const std::string> log_;
};

/// `units` are the source's parts, with their includes resolved.
Binary compile(const Target &target, const Source &source, std::span<const Unit> units,
               const char *const *compiler_dirs, const std::string &key);

} // namespace ga
