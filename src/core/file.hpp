// Whole files, read and written.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

namespace ga {

/// GA_SYS_ERROR names the path and the cause. More than `limit` bytes is a GA_XLARGE_ERROR.
std::string read_file(const std::string &path, size_t limit);

/// The same, but refuses a file that another user owns or can write.
std::string read_own_file(const std::string &path, size_t limit);

/// Makes a folder and those above it, where they are missing, for their owner alone.
void make_private_folders(const std::string &path);

/// Whether it is a folder, and no link to one, that only this user can write.
bool is_own_folder(const std::string &path);

/// Whether the bytes must reach the disk before they replace the old ones.
enum class Flush { no, yes };

/// The file appears whole or not at all. Meanwhile it is `path` followed by ".tmp" and a number.
void write_file(const std::string &path, std::string_view bytes, mode_t mode,
                Flush flush = Flush::no);

/// Runs `action` while no other caller, in any process, does so for `path`, which it makes.
void with_file_locked(const std::string &path, const std::function<void()> &action);

} // namespace ga
