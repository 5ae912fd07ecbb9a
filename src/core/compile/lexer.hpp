// Splits C and C++ into tokens, well enough to find directives and declarations.
#pragma once

#include <initializer_list>
#include <string_view>

namespace ga {

bool is_name_character(char c);
bool is_identifier(std::string_view text);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
/// Whether the text is one line that takes in no more, as an open comment or a backslash would.
bool ends_with_its_line(std::string_view text);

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

private:
  void skip_space();
  size_t token_length() const;

  std::string_view rest_;
  bool at_line_start_ = true;
};

} // namespace ga
