// The macros with parameters that declare a kernel, as in #define TEST(name) __global__ void
// name().
#pragma once

#include "core/compile/lexer.hpp"

#include <map>
#include <string>
#include <vector>

namespace ga {

class KernelMacros {
public:
  /// Those that the text defines, in any branch.
  explicit KernelMacros(std::string_view text);

  bool has(std::string_view name) const { return definitions_.contains(name); }
  /// A text for each of its definitions. Macros in that text stay as they are.
  std::vector<std::string> expansions(std::string_view name,
                                      const std::vector<std::string> &arguments) const;

private:
  struct Definition {
    std::vector<std::string_view> params;
    std::vector<Token> body;
  };

  std::multimap<std::string_view, Definition> definitions_;
};

} // namespace ga
