// The macros that name files, as in #include CONFIG. Conditions are left to the compiler, so such a
// macro is trusted only if all its definitions, in every branch of every file, are the same.
#pragma once

#include "core/compile/lexer.hpp"

#include <map>
#include <set>
#include <string>

namespace ga {

/// Whether a token is "name" or <name>.
bool is_header_name(std::string_view token);

class Macros {
public:
  /// `rest` is what follows the word "define".
  void define(Lexer rest);

  /// Whether some definition is a file's name.
  bool may_name_header(std::string_view macro) const;
  /// The header's name that a macro stands for. Fails unless it has just that definition so far.
  std::string header_name(std::string_view macro);
  /// Whether an answer since the last call has been overturned by a later definition.
  bool take_overturned();

  /// Whether a word is __has_include, or a macro that hands its argument on to it.
  bool tests_for_header(std::string_view word) const;

private:
  struct Macro {
    std::string header_name;
    bool has_other_value = false;
    bool was_used = false;
  };

  std::map<std::string, Macro, std::less<>> macros_;
  std::set<std::string, std::less<>> header_tests_{"__has_include"};
  bool is_overturned_ = false;
};

} // namespace ga
