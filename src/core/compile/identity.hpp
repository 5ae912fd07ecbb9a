// What a program's code is, apart from how it is laid out and where it is kept.
#pragma once

#include "core/compile/includes.hpp"

#include <span>

namespace ga {

/// Of the tokens of `texts`, and the source's defines and options. Users' files hold what it gives.
std::string token_digest(const Source &source, const std::vector<std::string_view> &texts);

/// A digest of the user's tokens and options. Comments, spacing, paths, the order of defines and
/// the versions of the compiler and of cluda.h leave it the same. Where former_identity() differs,
/// it follows after a space.
std::string code_identity(const Source &source, const Unit &unit, const char *const *compiler_dirs);

/// The same for a program of several sources.
std::string linked_identity(const Source &source, std::span<const Unit> units);

/// The present identity and the former one, which is empty where they are the same.
inline std::pair<std::string_view, std::string_view> split_identity(std::string_view identity) {
  const std::string_view present = identity.substr(0, identity.find(' '));
  return {present, identity.substr(std::min(identity.size(), present.size() + 1))};
}

} // namespace ga
