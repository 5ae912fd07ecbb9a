// Finds the members of structs in the text. No compiler lists them, but each tells the offset and
// the type of one that it is asked about by name, so these findings are only hints.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ga {

/// A line for each name of a struct, as ga_build's `likely_members` has them.
std::vector<std::string> find_struct_members(std::span<const std::string_view> texts);

} // namespace ga
