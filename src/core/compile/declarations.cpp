#include "core/compile/declarations.hpp"

#include "core/compile/kernel_macros.hpp"
#include "core/compile/lexer.hpp"

#include <algorithm>
#include <optional>

namespace ga {
namespace {

/// The tokens outside directives.
class CodeTokens {
public:
  explicit CodeTokens(std::string_view text) : lexer_(text) {}

  Token next() {
    Token token = lexer_.next();
    for (; token == "#" && token.starts_line; token = lexer_.next())
      while (lexer_.next_on_line()) {
      }
    return token;
  }

  /// After an opening parenthesis. Gives the last token inside.
  Token skip_parentheses() {
    Token last;
    size_t depth = 1;
    while (const Token token = next()) {
      if (token == "(") ++depth;
      if (token == ")" && --depth == 0) break;
      last = token;
    }
    return last;
  }

private:
  Lexer lexer_;
};

bool is_qualifier(std::string_view word) {
  return is_one_of(word, {"const", "volatile", "restrict", "struct", "enum", "GLOBAL_MEM"}) ||
         (word.starts_with("__") && word.ends_with("__"));
}

bool is_type_word(std::string_view word) {
  return is_one_of(word, {"char", "short", "int", "long", "double"});
}

/// After the opening parenthesis. A parameter's name is its last word, if a type came before it.
std::vector<std::string> read_params(CodeTokens &tokens) {
  std::vector<std::string> names;
  std::string_view name;
  bool has_type = false;
  bool in_default = false;
  int depth = 0;
  for (Token token = tokens.next(); token && token != "{"; token = tokens.next()) {
    if (token == "GA_DECL_SHARED_PARAM") {
      tokens.next();
      tokens.skip_parentheses();
    } else if (token == "GA_VIEW") {
      tokens.next();
      name = tokens.skip_parentheses().text;
      has_type = true;
    } else if (depth <= 0 && (token == "," || token == ")")) {
      if (has_type) names.emplace_back(name);
      if (token == ")") break;
      name = {};
      has_type = in_default = false;
    } else if (is_one_of(token.text, {"(", "[", "<"})) {
      ++depth;
    } else if (is_one_of(token.text, {")", "]", ">"})) {
      --depth;
    } else if (depth <= 0 && !in_default) {
      in_default = token == "=";
      if (token == "*" || token == ":") name = {};
      if (!is_identifier(token.text) || is_qualifier(token.text)) continue;
      name = has_type && !is_type_word(token.text) ? token.text : "";
      has_type = true;
    }
  }
  return names;
}

/// After the opening parenthesis of a macro's call.
std::vector<std::string> read_arguments(CodeTokens &tokens) {
  std::vector<std::string> arguments(1);
  size_t depth = 0;
  for (Token token; (token = tokens.next()) && (token != ")" || depth-- != 0);) {
    if (token == "(") ++depth;
    if (token == "," && depth == 0)
      arguments.emplace_back();
    else
      arguments.back().append(arguments.back().empty() ? "" : " ").append(token.text);
  }
  return arguments;
}

/// After the word that marks a kernel.
std::optional<Declaration> read_declaration(CodeTokens &tokens) {
  std::string_view word;
  bool has_result = false;
  for (Token token = tokens.next(); token && token != ";" && token != "{"; token = tokens.next()) {
    if (is_one_of(token.text, {"<", "KERNEL", "__global__"})) return std::nullopt;
    if (token == "(") {
      if (has_result && is_identifier(word) && !is_qualifier(word))
        return Declaration{std::string(word), false, read_params(tokens)};
      tokens.skip_parentheses();
    }
    has_result |= word == "void" || token == "void";
    word = token.text;
  }
  return std::nullopt;
}

} // namespace

std::vector<Declaration> find_kernel_declarations(std::string_view text) {
  std::vector<Declaration> found;
  std::vector<size_t> scope_lengths;
  std::string scope;
  std::optional<std::string> opening;
  bool is_template = false;
  CodeTokens tokens(text);
  const KernelMacros macros(text);
  while (const Token token = tokens.next()) {
    if (macros.has(token.text) && CodeTokens(tokens).next() == "(") {
      tokens.next();
      for (std::string &expanded : macros.expansions(token.text, read_arguments(tokens))) {
        if (CodeTokens(tokens).next() == ";") expanded += ';';
        for (Declaration &inner : find_kernel_declarations(expanded))
          found.push_back({scope + inner.name, is_template || inner.is_template,
                           std::move(inner.params), inner.has_body});
      }
    } else if (token == "KERNEL" || token == "__global__") {
      CodeTokens ahead = tokens;
      if (auto declaration = read_declaration(ahead)) {
        tokens = ahead;
        found.push_back({scope + declaration->name, is_template, std::move(declaration->params),
                         ahead.next() != ";"});
      }
    } else if (token == "template") {
      is_template = true;
    } else if (token == "namespace") {
      opening = "";
    } else if (token == "{" || token == "}" || token == ";") {
      if (token == "{") {
        scope_lengths.push_back(scope.size());
        if (opening && !opening->empty()) scope += *opening + "::";
      } else if (token == "}" && !scope_lengths.empty()) {
        scope.resize(scope_lengths.back());
        scope_lengths.pop_back();
      }
      opening.reset();
      is_template = false;
    } else if (opening) {
      *opening += token.text;
    }
  }
  return found;
}

std::vector<std::string> param_names(const std::vector<Declaration> &declarations,
                                     std::string_view kernel, size_t param_count) {
  std::vector<std::string> names(param_count);
  for (const Declaration &declaration : declarations) {
    if (declaration.name != kernel.substr(0, kernel.find('<')) ||
        declaration.params.size() != param_count)
      continue;
    for (size_t i = 0; i < param_count; ++i) {
      if (names[i].empty()) names[i] = declaration.params[i];
      if (!declaration.params[i].empty() && declaration.params[i] != names[i]) return {};
    }
  }
  return names;
}

} // namespace ga
