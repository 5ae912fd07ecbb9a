#include "core/compile/dialect.hpp"

#include "core/compile/lexer.hpp"
#include "core/compile/source_names.hpp"
#include "core/digest.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace ga {
namespace {

// clang-format off
constexpr std::string_view dialect_parts[] = {
#include "dialect_types.cluda.inc"
    ,
#include "dialect_vectors.cluda.inc"
    ,
#include "dialect_math.cluda.inc"
    ,
#include "dialect_bits.cluda.inc"
    ,
#include "dialect_atomics.cluda.inc"
    ,
#include "dialect_block_sum.cluda.inc"
};
// clang-format on

/// A third party's cluda.h lacks what the additions build on.
constexpr std::string_view additions_start =
    "#if defined(__GA_FUNCTION) && !defined(__GA_ADDITIONS)\n#define __GA_ADDITIONS\n";

struct DialectSection {
  struct Line {
    std::string_view text;
    std::string_view offer; ///< Empty if the line always stays.
  };

  std::vector<Line> lines;
  std::vector<std::string> names;
  std::vector<std::string_view> prefixes;
  std::set<size_t> needs;
};

std::string_view name_declared_by(std::string_view line) {
  for (const std::string_view start : {"#define ", "__GA_OFFER("})
    if (line.starts_with(start)) return Lexer(line.substr(start.size())).next().text;
  if (!line.starts_with("typedef ")) return {};
  line.remove_suffix(1);
  return line.substr(line.rfind(' ') + 1);
}

DialectSection section_for(std::string_view list) {
  DialectSection section;
  for (const auto item : std::views::split(list, ' ')) {
    const std::string_view name(item.begin(), item.end());
    if (name.empty()) continue;
    const std::string_view stem = name.substr(0, name.size() - 1);
    if (name.ends_with('*'))
      section.prefixes.push_back(stem);
    else
      for (const char *width : {"2", "3", "4", "8", "16"})
        section.names.push_back(std::string(stem) + width);
  }
  return section;
}

std::vector<DialectSection> read_sections() {
  std::vector<DialectSection> sections;
  std::map<std::string_view, size_t> macros;
  for (const std::string_view part : dialect_parts)
    for (const auto row : std::views::split(part, '\n')) {
      const std::string_view line(row.begin(), row.end());
      if (line.starts_with("//:")) sections.push_back(section_for(line.substr(3)));
      if (line.empty() || line.starts_with("//")) continue;
      const std::string_view name = name_declared_by(line);
      const bool is_own = name.starts_with("__GA_");
      if (is_own) macros[name] = sections.size() - 1;
      sections.back().lines.push_back({line, is_own ? "" : name});
      if (line.starts_with("#if")) continue;
      for (Lexer lexer(line); const Token token = lexer.next();)
        if (const auto macro = macros.find(token.text); macro != macros.end())
          sections.back().needs.insert(macro->second);
    }
  return sections;
}

bool is_wanted(const DialectSection &section, const SourceNames &source) {
  const auto any = std::ranges::any_of;
  if (any(section.names, [&](auto &name) { return source.defines(name); }) ||
      any(section.prefixes, [&](auto &prefix) { return source.defines_any(prefix); }))
    return false;
  return any(section.names, [&](auto &name) { return source.lacks(name); }) ||
         any(section.prefixes, [&](auto &prefix) { return source.mentions_any(prefix); }) ||
         any(section.lines, [&](auto &line) { return source.lacks(line.offer); });
}

std::string additions_for(const SourceNames &source) {
  // Never destroyed, since builds may run until the process has ended.
  static const auto &sections = *new std::vector<DialectSection>(read_sections());
  std::set<size_t> chosen;
  for (size_t index = sections.size(); index-- > 0;)
    if (chosen.contains(index) || is_wanted(sections[index], source)) {
      chosen.insert(index);
      chosen.insert(sections[index].needs.begin(), sections[index].needs.end());
    }
  std::string text;
  for (const size_t index : chosen)
    for (const auto &[line, offer] : sections[index].lines) {
      if (!offer.empty() && !source.lacks(offer)) continue;
      // A driver may have a macro of that name.
      if (!offer.empty() && line.starts_with('#')) text.append("#undef ").append(offer) += '\n';
      text.append(line) += '\n';
    }
  return text;
}

bool is_dialect(const UnitFile &file) { return !file.is_users && file.name == "cluda.h"; }

void complete_dialect(Unit &unit) {
  const auto dialect = std::ranges::find_if(unit.files, is_dialect);
  if (dialect == unit.files.end()) return;
  SourceNames names;
  for (const UnitFile &file : unit.files)
    if (file.is_users) names.read(file.text);
  if (const std::string additions = additions_for(names); !additions.empty())
    dialect->text.append(additions_start).append(additions).append("#endif\n");
}

/// Blanks take the place of what goes, so that errors keep their columns.
void shorten_long_longs(std::string &text) {
  Lexer lexer(text);
  for (bool follows_long = false; const Token token = lexer.next();) {
    const auto at = static_cast<size_t>(token.begin() - text.data());
    const size_t size = token.text.size();
    const size_t suffix = std::min(token.text.find("ll"), token.text.find("LL"));
    // The line before may be a macro that ends with the word.
    follows_long &= !token.starts_line;
    if (follows_long && token == "long")
      text.replace(at, size, size, ' ');
    else if (token.text[0] >= '0' && token.text[0] <= '9' && suffix < size)
      text.replace(at + suffix, size - suffix, std::string(token.text.substr(suffix + 1)) + ' ');
    follows_long = token == "long" || (follows_long && is_one_of(token.text, {"unsigned", "int"}));
  }
}

} // namespace

std::vector<Unit> with_long_long_of_64_bits(std::vector<Unit> units) {
  for (Unit &unit : units)
    if (std::ranges::any_of(unit.files, is_dialect))
      for (UnitFile &file : unit.files)
        if (file.is_users) shorten_long_longs(file.text);
  return units;
}

std::vector<Unit> with_additions(std::vector<Unit> units) {
  for (Unit &unit : units) complete_dialect(unit);
  return units;
}

const std::string &additions_identity() {
  // Never destroyed, as the sections.
  static const auto &identity = *new std::string([] {
    std::string all;
    for (const std::string_view part : dialect_parts) all += digest(part);
    return digest(all);
  }());
  return identity;
}

std::optional<std::vector<Unit>> without_additions(std::span<const Unit> units) {
  std::vector<Unit> bare(units.begin(), units.end());
  bool had_some = false;
  for (Unit &unit : bare)
    for (UnitFile &file : unit.files)
      if (const size_t at = file.text.find(additions_start);
          is_dialect(file) && at != std::string::npos) {
        file.text.resize(at);
        had_some = true;
      }
  return had_some ? std::optional(std::move(bare)) : std::nullopt;
}

} // namespace ga
