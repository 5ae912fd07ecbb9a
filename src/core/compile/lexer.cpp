#include "core/compile/lexer.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace ga {
namespace {

constexpr size_t not_found = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// One that is never closed ends with its line, as an apostrophe in an #error does.
size_t literal_length(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != text[0] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return at < text.size() && text[at] == text[0] ? at + 1 : std::min(at, text.size());
}

bool is_raw_prefix(std::string_view word) {
  return word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
}

/// `text` starts at the quote. 0 if it is no raw string after all.
size_t raw_string_length(std::string_view text) {
  constexpr size_t longest_delimiter = 16;
  const size_t open = text.substr(0, longest_delimiter + 2).find_first_of("() \\\t\n");
  if (open == not_found || text[open] != '(') return 0;
  const std::string close = ")" + std::string(text.substr(1, open - 1)) + '"';
  const size_t end = text.find(close, open);
  return end == not_found ? text.size() : end + close.size();
}

} // namespace

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) &&
         std::all_of(text.begin(), text.end(), is_name_character);
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool ends_with_its_line(std::string_view text) {
  // Clang joins lines at a backslash before spaces too, and at its trigraph.
  const std::string_view trimmed = text.substr(0, text.find_last_not_of(" \t\f\v") + 1);
  if (text.find_first_of("\r\n") != not_found || trimmed.ends_with('\\') ||
      trimmed.ends_with("?\?/"))
    return false;
  const std::string lines = std::string(text) + "\n#";
  Lexer lexer(lines);
  Token last;
  while (const Token token = lexer.next()) last = token;
  return last == "#" && last.end() == lines.data() + lines.size();
}

void Lexer::skip_space() {
  while (!rest_.empty()) {
    size_t length = 1;
    if (rest_[0] == '\n') {
      at_line_start_ = true;
    } else if (rest_.starts_with("\\\n")) {
      length = 2;
    } else if (rest_.starts_with("//")) {
      do length = rest_.find('\n', length + 1);
      while (length != not_found && rest_[length - 1] == '\\');
    } else if (rest_.starts_with("/*")) {
      length = rest_.find("*/", 2);
      if (length != not_found) length += 2;
    } else if (static_cast<unsigned char>(rest_[0]) > ' ') {
      return;
    }
    rest_.remove_prefix(std::min(length, rest_.size()));
  }
}

size_t Lexer::token_length() const {
  if (rest_.empty()) return 0;
  if (rest_[0] == '"' || rest_[0] == '\'') return literal_length(rest_);
  const bool is_number = is_digit(rest_[0]);
  size_t length = 0;
  while (length < rest_.size() &&
         (is_name_character(rest_[length]) || (is_number && rest_[length] == '\'')))
    ++length;
  if (rest_.substr(length).starts_with('"') && is_raw_prefix(rest_.substr(0, length)))
    length += raw_string_length(rest_.substr(length));
  return std::max<size_t>(length, 1);
}

Token Lexer::next() {
  skip_space();
  const Token token{rest_.substr(0, token_length()), std::exchange(at_line_start_, false)};
  rest_.remove_prefix(token.text.size());
  return token;
}

Token Lexer::next_on_line() {
  skip_space();
  return at_line_start_ ? Token{} : next();
}

Token Lexer::next_header_name() {
  skip_space();
  if (at_line_start_ || !(rest_.starts_with('"') || rest_.starts_with('<'))) return next_on_line();
  const size_t end = rest_.find_first_of(rest_[0] == '<' ? ">\n" : "\"\n", 1);
  if (end == not_found || rest_[end] == '\n') return next();
  const Token token{rest_.substr(0, end + 1)};
  rest_.remove_prefix(end + 1);
  return token;
}

} // namespace ga
