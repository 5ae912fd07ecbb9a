// Finds kernel declarations in the text. Macros and conditions can fool it, so its findings are
// only hints: they name parameters where the compiler does not, and save it a second pass.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ga {

struct Declaration {
  std::string name; ///< With its namespaces.
  bool is_template = false;
  std::vector<std::string> params; ///< "" for one with no name.
  bool has_body = false;
};

std::vector<Declaration> find_kernel_declarations(std::string_view text);

/// The parameters' names for a kernel, or for an instance of it. Empty unless its declarations
/// agree.
std::vector<std::string> param_names(const std::vector<Declaration> &declarations,
                                     std::string_view kernel, size_t param_count);

} // namespace ga
