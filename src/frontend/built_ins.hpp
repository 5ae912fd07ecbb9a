// Chooses which of CUDA's built-in functions a source is given.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ga::frontend {

/// The lines that go before a source. Without `all` they may miss a name that a macro puts
/// together, and the source then does not compile.
std::string built_ins_for(std::vector<std::string_view> texts, bool all);

} // namespace ga::frontend
