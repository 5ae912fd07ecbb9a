// Whole files, read and written.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace ga {

/// GA_SYS_ERROR names the path and the cause. More than `limit` bytes is a GA_XLARGE_ERROR.
std::string read_file(const std::string &path, size_t limit);

/// The file appears whole or not at all. Meanwhile it is `path` followed by ".tmp" and a number.
void write_file(const std::string &path, std::string_view bytes, mode_t mode);

} // namespace ga
