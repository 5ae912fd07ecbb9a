// What a program's code is, apart from how it is laid out and where it is kept.
#pragma once

#include "core/compile/includes.hpp"

namespace ga {

/// A digest of the user's tokens and options. Comments, spacing, paths, the order of defines and
/// the versions of the compiler and of cluda.h leave it the same.
std::string code_identity(const Source &source, const Unit &unit);

} // namespace ga
