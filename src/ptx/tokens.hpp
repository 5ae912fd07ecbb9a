// Cuts PTX into words, strings and marks of punctuation, and leaves out comments.
#pragma once

#include <cstddef>
#include <string_view>

namespace ga::ptx {

/// Every token is a part of the text, and is empty at the text's end.
class Tokens {
public:
  explicit Tokens(std::string_view text) : rest_(text) { take(); }

  std::string_view next() const { return next_; }
  bool is_done() const { return next_.empty(); }
  std::string_view take();
  bool take_if(std::string_view token);
  /// Takes all up to and with `token`.
  void skip_past(std::string_view token);
  /// Takes the rest of the line that the next token is on.
  void skip_line();
  /// The next token is an opening brace. Takes all up to its partner, and gives what is between.
  std::string_view take_braces();

private:
  std::string_view rest_;
  std::string_view next_;
};

/// An instruction's name with its modifiers, a directive, a register, a symbol or a number.
bool is_word(std::string_view token);
bool is_number(std::string_view token);
/// 0 for what is no whole number.
size_t number_in(std::string_view token);

} // namespace ga::ptx
