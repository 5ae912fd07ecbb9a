// A file's tokens outside its directives, and what its macros may stand for. No macro is expanded
// and no condition is evaluated: every branch of an #if is read, and every definition counts.
#pragma once

#include "core/compile/lexer.hpp"
#include "core/compile/unit.hpp"

#include <map>
#include <set>

namespace ga {

struct CodeToken : Token {
  int nesting = 0; ///< The brackets that it opens, less those that it closes. A macro's count too.
  bool is_conditional = false;
  /// In a branch of an #if that opens or closes the same brackets as an earlier branch.
  bool is_alternative = false;
};

/// All the definitions of one name.
struct MacroBodies {
  std::vector<std::vector<Token>> bodies;
  bool takes_arguments = false;
  int nesting = 0;
};

class MacroTable {
public:
  explicit MacroTable(const Unit &unit);

  const MacroBodies *find(std::string_view name) const;
  std::vector<std::string_view> names() const;
  /// The macros whose expansion may hold a token that passes the test.
  std::set<std::string_view> leading_to(bool (*test)(std::string_view)) const;
  /// With the brackets of a macro among them counted.
  CodeToken code_token(Token token) const;

private:
  std::map<std::string_view, MacroBodies> macros_;
};

struct FileTokens {
  struct Directive {
    std::string_view text; ///< After the #.
    size_t position;       ///< Of the token that follows.
    size_t header;         ///< The file of the unit that it includes, or 0.
  };
  /// The tokens of a whole #if.
  struct Group {
    size_t start;
    size_t end;
  };

  FileTokens(const UnitFile &file, const MacroTable &macros);

  std::vector<CodeToken> tokens;
  std::vector<Directive> directives;      ///< Each #include and #pragma.
  std::map<size_t, Group> later_branches; ///< By the first token of an #else or #elif.
};

} // namespace ga
