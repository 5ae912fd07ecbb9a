// Resolves #include in the core, so that it works alike on every backend and the cache's key holds
// every file. Each file becomes an in-memory header, once. Conditions and guards are left to the
// compiler: an include that cannot be resolved becomes an #error, which fails only if it is
// reached.
#pragma once

#include "core/compile/source.hpp"

namespace ga {

struct UnitFile {
  std::string name; ///< The user's.
  std::string text; ///< Starts with a #line that gives that name.
  bool is_users = true;
};

/// All the text that a compiler will see.
struct Unit {
  std::vector<UnitFile> files; ///< The source first.

  /// What the #include directives call a file.
  static std::string header_name(size_t file);
  /// A log with the users' names in place of those.
  std::string with_real_names(std::string log) const;
};

/// `compiler_dirs` are searched last, and the list ends with null.
Unit resolve_includes(const Source &source, std::string_view dialect,
                      const char *const *compiler_dirs);

} // namespace ga
