#include "ptx/tokens.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace ga::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '.' || c == '%' ||
         c == '_' || c == '$';
}

/// The place after the first `end` from `start` on, or the text's end.
size_t after(std::string_view text, std::string_view end, size_t start) {
  const size_t at = text.find(end, start);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

size_t gap_size(std::string_view text) {
  size_t at = 0;
  while (at < text.size())
    if (static_cast<unsigned char>(text[at]) <= ' ')
      ++at;
    else if (text[at] == '/' && text.substr(at).starts_with("//"))
      at = after(text, "\n", at);
    else if (text[at] == '/' && text.substr(at).starts_with("/*"))
      at = after(text, "*/", at + 2);
    else
      break;
  return at;
}

size_t token_size(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == '"') return after(text, "\"", 1);
  size_t size = 0;
  while (size < text.size())
    if (is_in_word(text[size]))
      ++size;
    else if (text[size] == ':' && text.substr(size).starts_with("::"))
      size += 2;
    else
      break;
  return std::max<size_t>(size, 1);
}

} // namespace

std::string_view Tokens::take() {
  rest_.remove_prefix(gap_size(rest_));
  const std::string_view token = rest_.substr(0, token_size(rest_));
  rest_.remove_prefix(token.size());
  return std::exchange(next_, token);
}

bool Tokens::take_if(std::string_view token) {
  if (next_ != token) return false;
  take();
  return true;
}

void Tokens::skip_past(std::string_view token) {
  while (!is_done() && take() != token) {
  }
}

void Tokens::skip_line() {
  rest_.remove_prefix(after(rest_, "\n", 0));
  take();
}

std::string_view Tokens::take_braces() {
  const std::string_view inside = rest_;
  size_t depth = 0;
  do {
    if (next_ == "{") ++depth;
    if (next_ == "}" && --depth == 0) break;
    take();
  } while (!is_done());
  return inside.substr(0, static_cast<size_t>(take().data() - inside.data()));
}

bool is_word(std::string_view token) { return !token.empty() && is_in_word(token[0]); }

bool is_number(std::string_view token) { return !token.empty() && is_digit(token[0]); }

size_t number_in(std::string_view token) {
  const bool is_hexadecimal = token.starts_with("0x") || token.starts_with("0X");
  if (is_hexadecimal) token.remove_prefix(2);
  size_t number = 0;
  std::from_chars(token.data(), token.data() + token.size(), number, is_hexadecimal ? 16 : 10);
  return number;
}

} // namespace ga::ptx
