#include "core/compile/macros.hpp"

#include "core/error.hpp"

#include <utility>

namespace ga {
namespace {

/// The argument of "(x)", if that is what comes next.
Token take_argument(Lexer &rest) {
  if (rest.next_on_line() != "(") return {};
  const Token argument = rest.next_on_line();
  return rest.next_on_line() == ")" ? argument : Token{};
}

} // namespace

bool is_header_name(std::string_view token) {
  return token.size() > 2 && ((token.front() == '"' && token.back() == '"') ||
                              (token.front() == '<' && token.back() == '>'));
}

void Macros::define(Lexer rest) {
  const Token name = rest.next_on_line();
  Lexer call = rest;
  if (const Token param = take_argument(call); param && tests_for_header(call.next_on_line().text))
    if (take_argument(call) == param.text && !call.next_on_line()) header_tests_.emplace(name.text);

  Macro &macro = macros_[std::string(name.text)];
  const Token value = rest.next_header_name();
  const bool names_header = is_header_name(value.text) && !rest.next_on_line();
  if (names_header && macro.header_name.empty()) macro.header_name = value.text;
  if (names_header && macro.header_name == value.text) return;
  macro.has_other_value = true;
  is_overturned_ |= std::exchange(macro.was_used, false);
}

bool Macros::may_name_header(std::string_view macro) const {
  const auto found = macros_.find(macro);
  return found != macros_.end() && !found->second.header_name.empty();
}

std::string Macros::header_name(std::string_view macro) {
  const auto found = macros_.find(macro);
  if (found == macros_.end() || found->second.has_other_value)
    fail(GA_VALUE_ERROR,
         "cannot include {}: it is neither a file name nor a macro whose only definition is one; "
         "put an #include with the name in each branch of an #if",
         macro);
  found->second.was_used = true;
  return found->second.header_name;
}

bool Macros::take_overturned() { return std::exchange(is_overturned_, false); }

bool Macros::tests_for_header(std::string_view word) const { return header_tests_.contains(word); }

} // namespace ga
