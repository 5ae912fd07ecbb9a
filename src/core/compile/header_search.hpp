// Finds the file that an #include names, in memory or on disk.
#pragma once

#include "core/compile/source.hpp"

#include <filesystem>

namespace ga {

/// The name in "name" or <name>.
std::string_view unquoted(std::string_view spelling);

struct Header {
  std::string name;
  std::string folder;                     ///< Where its own includes start.
  RealPath real{};                        ///< Equal for two names of one file.
  std::optional<std::string_view> text{}; ///< Of one in memory.
  bool is_users = true;
};

/// What it has once seen of the disk, it does not look at again. It starts from `source.disk`.
class HeaderSearch {
public:
  HeaderSearch(const Source &source, std::string_view dialect, const char *const *compiler_dirs)
      : source_(source), dialect_(dialect), compiler_dirs_(compiler_dirs), disk_(source.disk) {}

  /// `spelling` is "name" or <name>.
  std::optional<Header> find(std::string_view spelling, const Header &from);
  /// Whether it is the file that the compiler's folders have, which the user may name too.
  bool is_compilers(const Header &header, std::string_view spelling);
  [[noreturn]] void fail_to_find(std::string_view spelling, const Header &from) const;
  std::string_view text_of(const Header &header);

  const DiskSnapshot &disk() const { return disk_; }

private:
  std::optional<Header> in_memory(const std::filesystem::path &path) const;
  std::optional<Header> on_disk(const std::filesystem::path &path, bool is_users);

  const Source &source_;
  std::string_view dialect_;
  const char *const *compiler_dirs_;
  DiskSnapshot disk_;
};

} // namespace ga
