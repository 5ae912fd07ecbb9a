#include "frontend/opencl/names.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

constexpr std::string_view reserved_words =
#include "reserved_words.txt.inc"
    ;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_word_character(char c) {
  return is_lower(c) || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

bool has_reserved_start(std::string_view name) {
  for (const std::string_view start :
       {"_",          "ga_",     "GA_",     "any_",        "unaligned_", "as_",     "async_",
        "atom_",      "atomic_", "cl_",     "clk_",        "convert_",   "get_",    "half_",
        "image1d",    "image2d", "image3d", "intel_",      "memory_",    "native_", "read_image",
        "sub_group_", "vload",   "vstore",  "work_group_", "write_image"})
    if (name.starts_with(start)) return true;
  return is_digit(name[0]);
}

bool is_reserved(std::string_view name) {
  // Drivers have macros of their own, whose names no list has.
  if (name.size() > 2 && std::ranges::none_of(name, is_lower)) return true;
  const std::string_view stem = name.substr(0, name.find_first_of("0123456789"));
  const bool has_width = name.find_first_not_of("0123456789x", stem.size()) == name.npos;
  return mentions(reserved_words, name) ||
         (has_width &&
          mentions("bool char uchar short ushort int uint long ulong half float double", stem));
}

} // namespace

std::string Names::fresh(std::string_view wish) {
  std::string name;
  for (const char c : wish)
    if (is_word_character(c))
      name += c;
    else if (!name.ends_with('_'))
      name += '_';
  name.erase(name.find_last_not_of('_') + 1);
  name.erase(0, name.find_first_not_of('_'));
  if (name.empty()) name = "t";
  if (has_reserved_start(name))
    name.insert(0, "u_");
  else if (is_reserved(name))
    name += '_';
  const auto [entry, is_new] = taken_.try_emplace(name, 1);
  if (is_new) return name;
  unsigned &number = entry->second;
  if (!name.ends_with('_')) name += '_';
  if (has_reserved_start(name)) name.insert(0, "u_");
  for (;;)
    if (std::string numbered = name + std::to_string(++number); taken_.emplace(numbered, 1).second)
      return numbered;
}

bool mentions(std::string_view text, std::string_view name) {
  for (size_t at = 0; (at = text.find(name, at)) != text.npos; ++at) {
    const size_t end = at + name.size();
    if ((at == 0 || !is_word_character(text[at - 1])) &&
        (end == text.size() || !is_word_character(text[end])))
      return true;
  }
  return false;
}

} // namespace ga::frontend::opencl
