#include "ptx/checks/variables.hpp"

#include "ptx/instructions.hpp"
#include "ptx/tokens.hpp"

namespace ga::ptx {
namespace {

/// Such as ".align 4 .v2 .b32 name[3][5]".
Variable read_declarator(std::string_view space, Tokens &tokens) {
  Variable variable{{}, space, 0};
  size_t count = 1;
  while (!tokens.is_done() && variable.name.empty()) {
    const std::string_view token = tokens.take();
    if (token.starts_with(".v")) count = number_in(token.substr(2));
    if (token.starts_with('.')) variable.bytes = value_size(token);
    if (is_word(token) && !is_number(token) && !token.starts_with('.')) variable.name = token;
  }
  for (; tokens.take_if("["); tokens.take_if("]")) count *= number_in(tokens.take());
  variable.bytes *= count;
  return variable;
}

} // namespace

std::vector<Variable> read_variables(std::string_view text) {
  std::vector<Variable> variables;
  for (Tokens tokens(text); !tokens.is_done();) {
    if (tokens.next() == "{") {
      tokens.take_braces();
      continue;
    }
    const std::string_view token = tokens.take();
    if (token == "(") tokens.skip_past(")");
    if (token != ".global" && token != ".const" && token != ".shared" && token != ".local")
      continue;
    const Variable variable = read_declarator(token.substr(1), tokens);
    if (variable.bytes != 0 || variable.space == "shared") variables.push_back(variable);
  }
  return variables;
}

} // namespace ga::ptx
