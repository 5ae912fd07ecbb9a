// One run of a backend's compiler.
#pragma once

#include "core/compile/binary.hpp"
#include "core/compile/linker.hpp"
#include "core/compile/source.hpp"
#include "core/compile/target.hpp"
#include "core/compile/unit.hpp"

namespace ga {

struct Attempt {
  Binary binary;
  int code = GA_NO_ERROR;
  std::string message;       ///< The backend's, after a failure.
  bool has_compiled = false; ///< A failure is the linker's.

  bool is_refused() const { return code == GA_IMPL_ERROR && !binary.log.empty() && !has_compiled; }
};

/// `likely` names what may be kernels, and `flags` are GA_BUILD_*. With a `linker`, the code goes
/// to it, and the binary has only a log.
Attempt attempt(const Target &target, const Source &source, const Unit &files,
                std::vector<std::string> likely, size_t flags, Linker *linker);

} // namespace ga
