// The fields of a binary, as the body of a saved program or a cache entry holds them.
#pragma once

#include "core/compile/binary.hpp"

namespace ga {

std::string encode_fields(const Binary &binary);

/// Refuses values that no compiler gives, in a message about the file `name`.
Binary decode_fields(std::string_view bytes, std::string_view name);

} // namespace ga
