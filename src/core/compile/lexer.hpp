// Splits C and C++ into tokens, well enough to find directives and declarations.
#pragma once

#include <string_view>

namespace ga {

bool is_name_character(char c);
bool is_identifier(std::string_view text);
/// Whether a /* comment is still open at the end of the text.
bool has_open_comment(std::string_view text);

struct Token {
  std::string_view text;    ///< Empty at the end. A literal is one token, with its quotes.
  bool starts_line = false; ///< A line that is continued with a backslash counts as one.

  const char *begin() const { return text.data(); }
  const char *end() const { return text.data() + text.size(); }
  bool operator==(std::string_view other) const { return text == other; }
  explicit operator bool() const { return !text.empty(); }
};

/// Lines end with LF alone. Copy a lexer to look ahead.
class Lexer {
public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  Token next();
  /// The next token if it is on this line; else nothing is consumed.
  Token next_on_line();
  /// The same, but "a\b.h" and <a/b.h> are one token each.
  Token next_header_name();
  bool ended_in_comment() const { return in_comment_; }

private:
  void skip_space();
  size_t token_length() const;

  std::string_view rest_;
  bool at_line_start_ = true;
  bool in_comment_ = false;
};

} // namespace ga
