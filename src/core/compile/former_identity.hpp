// The identity that the first release gave a source. Users' tuning files hold keys made from it.
#pragma once

#include "core/compile/source.hpp"

namespace ga {

/// That release hashed the user's files as its resolver had rewritten them, which this does again.
/// It must never change. Empty for a source that the release could not have built.
std::string former_identity(const Source &source, const char *const *compiler_dirs);

} // namespace ga
