// The functions that an image may call.
#pragma once

#include <string>

namespace ga::cpu {

/// Fails if there is none of that name.
void *imported_function(const std::string &name);

} // namespace ga::cpu
