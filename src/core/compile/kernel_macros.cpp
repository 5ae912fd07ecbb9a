#include "core/compile/kernel_macros.hpp"

#include <algorithm>
#include <utility>

namespace ga {

KernelMacros::KernelMacros(std::string_view text) {
  Lexer lexer(text);
  while (const Token start = lexer.next()) {
    if (start != "#" || !start.starts_line || lexer.next_on_line() != "define") continue;
    const Token name = lexer.next_on_line();
    if (const Token open = lexer.next_on_line(); open != "(" || open.begin() != name.end())
      continue;
    Definition definition;
    for (Token param; (param = lexer.next_on_line()) && param != ")";)
      if (param != ",") definition.params.push_back(param.text);
    while (const Token token = lexer.next_on_line()) definition.body.push_back(token);
    const auto marks_kernel = [](Token word) { return word == "__global__" || word == "KERNEL"; };
    if (std::ranges::any_of(definition.body, marks_kernel))
      definitions_.emplace(name.text, std::move(definition));
  }
}

std::vector<std::string> KernelMacros::expansions(std::string_view name,
                                                  const std::vector<std::string> &arguments) const {
  std::vector<std::string> texts;
  for (auto [at, end] = definitions_.equal_range(name); at != end; ++at) {
    const auto &[params, body] = at->second;
    if (params.size() != arguments.size()) continue;
    std::string &text = texts.emplace_back();
    bool is_pasted = false;
    for (const Token &token : body) {
      // Pasting leaves out the space. A string that is made of an argument declares nothing.
      if (token.text.starts_with('#')) {
        is_pasted = true;
        continue;
      }
      if (!std::exchange(is_pasted, false)) text += ' ';
      const auto param = std::ranges::find(params, token.text);
      text += param == params.end() ? token.text
                                    : arguments[static_cast<size_t>(param - params.begin())];
    }
  }
  return texts;
}

} // namespace ga
