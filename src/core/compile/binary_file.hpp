// The format of saved programs and of cache entries. docs/programs.md describes it.
#pragma once

#include "core/compile/binary.hpp"

namespace ga {

constexpr size_t max_binary_size = size_t{1} << 30;

/// Whether the bytes start as this format does, even if they end early.
bool is_binary_file(std::string_view bytes);

std::string encode_binary(const Binary &binary);

/// A GA_VALUE_ERROR says what is wrong with the file `name`.
Binary decode_binary(std::string_view bytes, std::string_view name);

} // namespace ga
