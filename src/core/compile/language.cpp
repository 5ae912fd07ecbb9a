#include "core/compile/language.hpp"

#include "core/compile/lexer.hpp"

#include <algorithm>

namespace ga {

Guess guess_language(std::span<const Unit> units) {
  constexpr std::string_view mark = "__global__";
  std::vector<std::string_view> texts;
  bool has_dialect = false;
  for (const Unit &unit : units)
    for (const UnitFile &file : unit.files) {
      if (file.is_users) texts.emplace_back(file.text);
      has_dialect |= file.name == "cluda.h";
    }
  if (std::ranges::none_of(texts, [&](auto text) { return text.find(mark) != text.npos; }))
    return Guess::own;
  bool has_cuda = false;
  bool has_opencl = false;
  for (const std::string_view text : texts) {
    Lexer lexer(text);
    for (Token before, token; (token = lexer.next()); before = token) {
      has_cuda |= token == mark;
      has_opencl |= token == "__kernel" || (token == "KERNEL" && has_dialect) ||
                    (before == "define" && token == mark) ||
                    (before == "kernel" && is_one_of(token.text, {"void", "__attribute__"}));
    }
  }
  return !has_cuda ? Guess::own : has_opencl ? Guess::either : Guess::cuda;
}

} // namespace ga
