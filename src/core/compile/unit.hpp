// All the text that a compiler will see, and the way back from it to the user's files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ga {

struct UnitFile {
  /// A place where other text may be put into this one.
  struct Seam {
    size_t start;
    size_t end;
    size_t line;   ///< Of what follows, in the user's file.
    size_t header; ///< The file that is included here, or 0 where a branch of an #if ends.
  };

  std::string name; ///< The user's.
  std::string text; ///< With a #line that gives that name.
  bool is_users = true;
  std::vector<Seam> seams{};
  std::string original{}; ///< As it was written, but for its line ends.
};

/// A C string literal on one line.
std::string string_literal(std::string_view text);

/// With its newline. The name may hold any bytes.
std::string line_directive(size_t line, std::string name);

struct Unit {
  std::vector<UnitFile> files; ///< The source first.
  /// What is included other than by the name of a user's file: the compiler's own headers, files
  /// that are missing, and macros.
  std::vector<std::string> other_includes{};
  /// Whether a compiler's header with host code is included outside every #if.
  bool includes_host_code = false;

  /// What the #include directives, and a compiler's log, call a file.
  static std::string header_name(size_t file);

  /// The same as one file. Empty if includes form a cycle, or would repeat far too much text.
  std::optional<Unit> joined() const;

  /// A log with the users' names and lines, also from a compiler that ignores #line.
  std::string with_real_places(std::string log) const;
};

} // namespace ga
