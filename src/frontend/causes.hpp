// Why Clang refused something that CUDA has.
#pragma once

#include <string>

namespace ga::frontend {

/// Clang's log, with the cause after each error that comes of what only CUDA devices have.
std::string with_causes(std::string log);

} // namespace ga::frontend
