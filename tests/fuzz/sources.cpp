#include "core/compile/host_code.hpp"
#include "core/compile/includes.hpp"
#include "core/compile/lexer.hpp"
#include "parsers.hpp"

#include <algorithm>

namespace fuzz {
namespace {

/// Parts between form feeds: the source, its name, an option, a define, then names and texts of
/// headers.
ga::Source source_from(std::string_view input) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(input, '\f')) parts.emplace_back(part);
  parts.resize(std::max<size_t>(parts.size() + parts.size() % 2, 4));
  std::vector<const char *> headers;
  for (size_t i = 4; i < parts.size(); ++i) headers.push_back(parts[i].c_str());
  headers.push_back(nullptr);
  const char *text = parts[0].c_str();
  const size_t length = parts[0].size();
  const char *options[] = {parts[2].c_str(), nullptr};
  const char *defines[] = {parts[3].empty() ? nullptr : parts[3].c_str(), nullptr};
  gpusource given{};
  given.strings = &text;
  given.lengths = &length;
  given.string_count = 1;
  given.options = options;
  given.defines = defines;
  given.headers = headers.data();
  ga::Source source = ga::copy_source(given);
  source.name = parts[1].substr(0, parts[1].find('\0'));
  source.include_dirs.clear();
  return source;
}

/// The compiler may read no file but the unit's own.
void check_includes_stay_inside(const ga::Unit &unit) {
  for (const ga::UnitFile &file : unit.files) {
    ga::Lexer lexer(file.text);
    while (const ga::Token token = lexer.next()) {
      if (token != "#" || !token.starts_line || lexer.next_on_line() != "include") continue;
      const ga::Token name = lexer.next_header_name();
      bool is_known = !name;
      for (size_t i = 1; i < unit.files.size(); ++i)
        is_known |= name == '"' + ga::Unit::header_name(i) + '"';
      require(is_known, "every #include names a file of the unit");
    }
  }
}

void check_name_stays_text(const std::string &name) {
  const std::string directive = ga::line_directive(7, name);
  ga::Lexer lexer(directive);
  size_t tokens = 0;
  while (lexer.next()) ++tokens;
  require(tokens == 4 && directive.find('\n') == directive.size() - 1, "a name is one string");
  if (name.find_first_of("\"\r\n") != name.npos) return;
  const ga::Unit unit{{{name, directive + "word\n"}}};
  require(unit.with_real_places(ga::Unit::header_name(0) + ":2") == name + ":7",
          "a log has the name as it was given");
}

void check_crlf_changes_nothing(ga::Source source, const ga::Unit &unit) {
  if (source.text->find('\r') != std::string::npos) return;
  for (size_t at = 0; (at = source.text->find('\n', at)) != std::string::npos; at += 2)
    source.text->insert(at, "\r");
  require(ga::resolve_includes(source, "", nullptr).files[0].text == unit.files[0].text,
          "CRLF is read as LF");
}

void check_host_code_leaves_lines_in_place(const ga::Source &source, const ga::Unit &unit) {
  ga::has_plain_host_code(source, unit);
  const ga::Unit cut = ga::without_host_code(source, unit).unit;
  for (size_t file = 0; file < unit.files.size(); ++file) {
    const auto lines = [&](const ga::Unit &of) {
      const std::string &text = of.files[file].text;
      return std::count(text.begin() + static_cast<long>(text.find("#line 1 ")), text.end(), '\n');
    };
    require(lines(cut) == lines(unit), "leaving host code out moves no line");
  }
}

} // namespace

void includes(std::string_view input) {
  // With no absolute path and no folders, nothing on disk is read.
  if (input.find("\"/") != input.npos || input.find("</") != input.npos) return;
  const ga::Source source = source_from(input);
  check_name_stays_text(source.name);
  const ga::Unit unit = ga::resolve_includes(source, "", nullptr);
  check_includes_stay_inside(unit);
  check_crlf_changes_nothing(source, unit);
  check_host_code_leaves_lines_in_place(source, unit);
  unit.with_real_places(std::string(input));
  if (const auto joined = unit.joined()) joined->with_real_places(std::string(input));
}

} // namespace fuzz
