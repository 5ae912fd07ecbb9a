#include "backends/cuda/layouts.hpp"

#include "backends/entry.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace ga::cuda {
namespace {

constexpr const char *layouts_source =
#include "layouts.cu.inc"
    ;

constexpr size_t first_member_type = 2;

/// The types of members that are told apart. Naming a struct declares it, if no header has.
std::vector<std::string> member_types() {
  std::vector<std::string> types = {"bool",
                                    "char",
                                    "signed char",
                                    "unsigned char",
                                    "short",
                                    "unsigned short",
                                    "int",
                                    "unsigned int",
                                    "long",
                                    "unsigned long",
                                    "long long",
                                    "unsigned long long",
                                    "float",
                                    "double",
                                    "struct ga_half",
                                    "struct __half",
                                    "struct __half2",
                                    "struct __nv_bfloat16",
                                    "struct __nv_bfloat162"};
  for (const char *lane : {"char", "uchar", "short", "ushort", "int", "uint", "float", "double"})
    for (const int width : {2, 4}) types.push_back(fmt::format("struct {}{}", lane, width));
  return types;
}

int member_typecode(size_t number) {
  if (number < first_member_type) return number == 0 ? GA_OPAQUE : GA_SIZE;
  const std::string type = member_types().at(number - first_member_type);
  return typecode_of(type.starts_with("struct ") ? type.substr(7) : type);
}

using Numbers = std::vector<size_t>;

/// The items of a __ga_list of void and of __ga_numbers. The demangler refuses a name this long.
std::vector<Numbers> listed_numbers(std::string_view rest) {
  const auto take = [&](std::string_view prefix) {
    const bool has = rest.starts_with(prefix);
    if (has) rest.remove_prefix(prefix.size());
    return has;
  };
  const auto number = [&](int base, char end) {
    size_t value = 0;
    std::from_chars(rest.data(), rest.data() + rest.size(), value, base);
    rest.remove_prefix(std::min(rest.find(end), rest.size() - 1) + 1);
    return value;
  };
  std::vector<Numbers> items;
  // An item that is repeated is named by its place, from S2_: three templates come before.
  std::vector<Numbers> distinct;
  if (!take("_Z10__ga_probeI9__ga_listIJ")) return items;
  while (true)
    if (take("v")) {
      items.emplace_back();
    } else if (take("12__ga_numbersIJ") || take("S1_IJ")) {
      Numbers &numbers = distinct.emplace_back();
      while (take("Lm")) numbers.push_back(number(10, 'E'));
      take("EE");
      items.push_back(numbers);
    } else if (take("S") && !rest.empty()) {
      items.push_back(distinct.at(number(36, '_') - 2));
    } else {
      return items;
    }
}

} // namespace

LayoutProbe::LayoutProbe(const ga_build &build) {
  // Each name costs the compiler time.
  constexpr size_t most_names = 512;
  std::set<std::string> names;
  for (const auto &[name, paths] : plugin::likely_members(build.likely_members))
    for (const std::string &path : paths)
      if (names.size() < most_names) names.insert(path.substr(0, path.find('[')));
  names_.assign(names.begin(), names.end());
}

std::string LayoutProbe::text() const {
  std::string text = layouts_source;
  size_t number = first_member_type;
  if (!names_.empty())
    for (const std::string &type : member_types())
      text += fmt::format("__GA_CODE({}, {})\n", number++, type);
  std::string finds;
  for (size_t i = 0; i < names_.size(); ++i) {
    text += fmt::format("__GA_MEMBER({}, {})\n", i, names_[i]);
    finds += fmt::format("__GA_FIND({})", i);
  }
  return text + fmt::format("__GA_LAYOUTS({})\n", finds);
}

std::string LayoutProbe::expression(const std::string &kernel) {
  return fmt::format("__ga_probe<decltype(__ga_layouts(&{}))>", kernel);
}

void LayoutProbe::read(std::string_view lowered, std::vector<KernelParam> &params) const {
  const std::vector<Numbers> layouts = listed_numbers(lowered);
  for (size_t i = 0; i < std::min(params.size(), layouts.size()); ++i) {
    const Numbers &numbers = layouts[i];
    if (numbers.size() != names_.size() + 1) continue;
    params[i].struct_bytes = numbers[0];
    for (size_t name = 0; name < names_.size(); ++name) {
      const size_t packed = numbers[name + 1];
      const size_t offset = packed >> 36;
      const size_t size = packed >> 8 & 0xfffffff;
      if (size != 0 && offset + size <= numbers[0])
        params[i].members.push_back({names_[name], offset, size, member_typecode(packed & 0xff)});
    }
  }
}

} // namespace ga::cuda
