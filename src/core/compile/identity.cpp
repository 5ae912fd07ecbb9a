#include "core/compile/identity.hpp"

#include "core/compile/former_identity.hpp"
#include "core/compile/lexer.hpp"
#include "core/digest.hpp"

#include <algorithm>

namespace ga {
namespace {

void append_tokens(std::string &out, std::string_view text) {
  Lexer lexer(text);
  while (const Token token = lexer.next()) {
    if (token != "#" || !token.starts_line) {
      out.append(token.text) += ' ';
      continue;
    }
    std::string directive = "#";
    while (const Token part = lexer.next_on_line()) directive.append(part.text) += ' ';
    // A header's name here is its place in the unit, which the library's own headers could shift.
    if (directive.starts_with("#include ")) directive = "#include";
    if (!directive.starts_with("#line ")) out += directive + '\n';
  }
}

} // namespace

std::string token_digest(const Source &source, const std::vector<std::string_view> &texts) {
  std::string all = source.debug ? "debug\n" : "\n";
  std::vector<std::string> defines = source.defines;
  std::sort(defines.begin(), defines.end());
  for (const std::string &define : defines) all += "-D" + define + '\n';
  for (const std::string &option : source.options) all += option + '\n';
  for (const std::string_view text : texts) append_tokens(all += '\0', text);
  return digest(all);
}

std::string code_identity(const Source &source, const Unit &unit,
                          const char *const *compiler_dirs) {
  std::vector<std::string_view> texts;
  for (const UnitFile &file : unit.files)
    if (file.is_users) texts.emplace_back(file.original);
  std::string identity = token_digest(source, texts);
  if (const std::string former = former_identity(source, compiler_dirs);
      !former.empty() && former != identity)
    identity += ' ' + former;
  return identity;
}

std::string linked_identity(const Source &source, std::span<const Unit> units) {
  std::vector<std::string_view> texts;
  for (const Unit &unit : units) {
    for (const UnitFile &file : unit.files)
      if (file.is_users) texts.emplace_back(file.original);
    texts.emplace_back("#link");
  }
  return token_digest(source, texts);
}

} // namespace ga
