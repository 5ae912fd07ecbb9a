// The variables that a module or a function declares, with their sizes.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace ga::ptx {

struct Variable {
  std::string_view name;
  std::string_view space; ///< "global", "const", "shared" or "local".
  size_t bytes = 0;       ///< 0 only for dynamic shared memory.
};

/// Those outside all braces of the text, which is a module or a body.
std::vector<Variable> read_variables(std::string_view text);

} // namespace ga::ptx
