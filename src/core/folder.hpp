// What a folder holds.
#pragma once

#include <string>
#include <vector>

namespace ga {

/// The paths of its entries, in no order. None if it cannot be read.
std::vector<std::string> paths_in(const std::string &folder);

} // namespace ga
