#include "frontend/opencl/prelude.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

constexpr std::string_view helpers =
#include "prelude.cl.inc"
    ;

} // namespace

std::string prelude_for(std::string_view code) {
  constexpr std::string_view mark = "\n//: ";
  std::string kept;
  // A paragraph uses only those before it.
  for (std::string_view rest = helpers; rest.rfind(mark) != rest.npos;) {
    const size_t start = rest.rfind(mark);
    std::string_view paragraph = rest.substr(start + mark.size());
    rest = rest.substr(0, start);
    std::string_view keys = paragraph.substr(0, paragraph.find('\n'));
    paragraph.remove_prefix(keys.size() + 1);
    bool is_needed = keys == "always";
    while (!keys.empty() && !is_needed) {
      const std::string_view key = keys.substr(0, keys.find(' '));
      is_needed = code.find(key) != code.npos || kept.find(key) != kept.npos;
      keys.remove_prefix(std::min(key.size() + 1, keys.size()));
    }
    if (is_needed) kept.insert(0, std::string(paragraph) + '\n');
  }
  return kept;
}

} // namespace ga::frontend::opencl
