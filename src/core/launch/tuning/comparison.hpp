// Whether two outputs agree.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ga {

/// Whether the type, or each lane of it, is a floating-point number.
bool is_floating(int typecode);

/// The bytes of one such number.
size_t number_size(int typecode);

/// Describes the first difference that `tolerance` does not allow; see gputune_options. The bytes
/// are those of an array of `typecode`, from `offset` on.
std::optional<std::string> first_difference(std::string_view found, std::string_view expected,
                                            size_t offset, int typecode, double tolerance);

} // namespace ga
