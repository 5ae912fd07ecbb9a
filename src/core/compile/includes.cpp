#include "core/compile/includes.hpp"

#include "core/compile/lexer.hpp"
#include "core/error.hpp"
#include "core/file.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace ga {
namespace {

namespace fs = std::filesystem;

/// Deeper than any compiler goes. It bounds the recursion here.
constexpr size_t max_include_depth = 1000;

std::string with_lf(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i)
    if (text[i] != '\r')
      plain += text[i];
    else if (!text.substr(i).starts_with("\r\n"))
      plain += '\n';
  if (!plain.ends_with('\n')) plain += '\n';
  return plain;
}

bool is_header_name(std::string_view token) {
  return token.size() > 2 && ((token.front() == '"' && token.back() == '"') ||
                              (token.front() == '<' && token.back() == '>'));
}

/// A file that an include names.
struct Place {
  std::string name;
  std::string identity;                   ///< Equal for two names of one file.
  std::string folder;                     ///< Where its own includes start.
  std::optional<std::string_view> text{}; ///< Of one in memory.
  bool is_users = true;
};

class Resolver {
public:
  Resolver(const Source &source, std::string_view dialect, const char *const *compiler_dirs)
      : source_(source), dialect_(dialect), compiler_dirs_(compiler_dirs) {}

  Unit run() {
    std::string prelude;
    for (std::string define : source_.defines) {
      const size_t equals = define.find('=');
      equals == std::string::npos ? define.append(" 1") : define.replace(equals, 1, " ");
      prelude += "#define " + define + "\n";
      Lexer lexer(define);
      note_macro(lexer.next(), lexer);
    }
    Place place{source_.name, "", source_.folder};
    if (source_.text) place.text = *source_.text;
    add(place, prelude.empty() ? "" : "#line 1 \"<defines>\"\n" + prelude);
    return std::move(unit_);
  }

private:
  struct Open {
    size_t file;
    const Place *place;
    size_t conditions = 0; ///< The #if directives around the present line.
    bool is_once = false;
  };

  size_t add(const Place &place, const std::string &prelude = "") {
    if (open_.size() == max_include_depth)
      fail(GA_XLARGE_ERROR, "includes nest deeper than the limit of {}", max_include_depth);
    const std::string text =
        with_lf(place.text ? *place.text
                           : checked_text(read_file(place.name, max_source_size), place.name));
    if (text.size() > max_source_size + 1 - total_size_)
      fail(GA_XLARGE_ERROR, "the source and its headers are larger than the limit of {} bytes",
           max_source_size);
    total_size_ += text.size();
    const size_t file = unit_.files.size();
    unit_.files.push_back({place.name, "", place.is_users});
    files_[place.identity] = file;
    open_.push_back({file, &place});
    std::vector<UnitFile::Seam> seams;
    const std::string body = rewrite(text, seams);
    const bool is_once = open_.back().is_once;
    open_.pop_back();
    const std::string head =
        formatted("{}{}#line 1 {}\n", prelude, is_once ? "#ifndef " + once_macro(file) + "\n" : "",
                  string_literal(place.name));
    for (UnitFile::Seam &seam : seams) {
      seam.start += head.size();
      seam.end += head.size();
    }
    unit_.files[file].text = head + body + (is_once ? "\n#endif\n" : "");
    unit_.files[file].seams = std::move(seams);
    return file;
  }

  /// A guard takes the place of #pragma once, which means nothing in a text that is joined.
  static std::string once_macro(size_t file) { return formatted("__GA_ONCE_{}", file); }

  std::string rewrite(std::string_view text, std::vector<UnitFile::Seam> &seams) {
    std::string out;
    const char *copied = text.data();
    size_t line = 1;
    const auto advance = [&](const char *to) {
      const auto lines = static_cast<size_t>(std::count(copied, to, '\n'));
      line += lines;
      copied = to;
      return lines;
    };
    const auto replace = [&](const char *start, const char *end, const std::string &replacement) {
      out.append(copied, start);
      advance(start);
      const size_t at = out.size();
      out += replacement;
      for (size_t lines = advance(end); lines > 0; --lines) out += "\\\n";
      return at;
    };
    bool branch_ended = false;
    Lexer lexer(text);
    while (const Token token = lexer.next()) {
      // A compiler does not see the #line after an include in a branch that it skips.
      if (token.starts_line && std::exchange(branch_ended, false) && !seams.empty()) {
        const size_t at = replace(token.begin(), token.begin(), "");
        seams.push_back({at, at, line, 0});
      }
      if (token == "__has_include") {
        Lexer ahead = lexer;
        if (ahead.next_on_line() != "(") continue;
        const Token name = ahead.next_header_name();
        const Token close = ahead.next_on_line();
        if (!is_header_name(name.text) || close != ")") continue;
        replace(token.begin(), close.end(), locate(name.text) ? "1" : "0");
        lexer = ahead;
      }
      if (token != "#" || !token.starts_line) continue;
      const Token directive = lexer.next_on_line();
      branch_ended = directive == "endif" || directive.text.starts_with("el");
      if (directive == "pragma") {
        const Token word = lexer.next_on_line();
        if (word != "once") continue;
        open_.back().is_once = true;
        replace(directive.begin(), word.end(), "define " + once_macro(open_.back().file));
      } else if (directive != "include") {
        follow(directive, lexer);
      } else if (const Token name = lexer.next_header_name()) {
        try {
          const size_t header = file_for(name.text);
          const size_t at = replace(directive.begin(), name.end(),
                                    "include \"" + Unit::header_name(header) + '"');
          seams.push_back({at, out.size(), line, header});
        } catch (const Error &error) {
          if (error.code() == GA_XLARGE_ERROR) throw;
          replace(directive.begin(), name.end(), "error " + string_literal(error.what()));
        }
      }
    }
    return out.append(copied, text.data() + text.size());
  }

  void follow(Token directive, Lexer rest) {
    Open &open = open_.back();
    if (directive.text.starts_with("if")) ++open.conditions;
    if (directive == "endif" && open.conditions > 0) --open.conditions;
    if (directive == "define") note_macro(rest.next_on_line(), rest);
  }

  void note_macro(Token name, Lexer &value) {
    if (const Token header = value.next_header_name(); is_header_name(header.text))
      macros_[std::string(name.text)].emplace(header.text);
  }

  size_t file_for(std::string_view name) {
    if (!is_header_name(name)) {
      const auto &values = macros_[std::string(name)];
      if (values.size() != 1)
        fail(GA_VALUE_ERROR,
             "cannot include {}: it is neither a file name nor a macro that is defined as just one",
             name);
      name = *values.begin();
    }
    const auto place = locate(name);
    if (!place) {
      std::string searched = name[0] == '"' ? open_.back().place->folder : "";
      for (const std::string &folder : source_.include_dirs)
        searched += (searched.empty() ? "" : ", ") + folder;
      fail(GA_VALUE_ERROR, "the include file {} was not found{}", name.substr(1, name.size() - 2),
           searched.empty() ? ", and no include folder was given" : " in " + searched);
    }
    const auto known = files_.find(place->identity);
    if (known == files_.end()) return add(*place);
    refuse_endless_cycle(known->second);
    return known->second;
  }

  void refuse_endless_cycle(size_t file) const {
    const auto first =
        std::find_if(open_.begin(), open_.end(), [&](const Open &o) { return o.file == file; });
    const auto can_end = [](const Open &open) { return open.conditions > 0 || open.is_once; };
    if (first == open_.end() || std::any_of(first, open_.end(), can_end)) return;
    std::string cycle;
    for (auto open = first; open != open_.end(); ++open) cycle += open->place->name + " includes ";
    fail(GA_VALUE_ERROR, "include cycle: {}{}", cycle, first->place->name);
  }

  std::optional<Place> in_memory(const fs::path &path) const {
    const auto header = source_.headers.find(path.lexically_normal());
    if (header == source_.headers.end()) return std::nullopt;
    const fs::path name = header->first;
    return Place{name, "memory:" + header->first, name.parent_path(), header->second};
  }

  static std::optional<Place> on_disk(const fs::path &path, bool is_users) {
    std::error_code missing;
    if (!path.is_absolute() || !fs::is_regular_file(path, missing)) return std::nullopt;
    return Place{path, fs::canonical(path), path.parent_path(), std::nullopt, is_users};
  }

  std::optional<Place> locate(std::string_view token) const {
    const fs::path name = token.substr(1, token.size() - 2);
    const Place &from = *open_.back().place;
    if (name == "cluda.h" && !source_.headers.contains(name))
      return Place{name, "dialect", "", dialect_, false};
    if (token[0] == '"') {
      if (auto place = on_disk(from.folder / name, from.is_users)) return place;
      if (auto place = in_memory(from.folder / name)) return place;
    }
    if (auto place = in_memory(name)) return place;
    for (const std::string &folder : source_.include_dirs)
      if (auto place = on_disk(folder / name, true)) return place;
    for (const char *const *folder = compiler_dirs_; folder && *folder; ++folder)
      if (auto place = on_disk(*folder / name, false)) return place;
    return on_disk(name, true);
  }

  const Source &source_;
  std::string_view dialect_;
  const char *const *compiler_dirs_;
  Unit unit_;
  size_t total_size_ = 0;
  std::vector<Open> open_;
  std::map<std::string, size_t> files_;
  std::map<std::string, std::set<std::string>> macros_;
};

} // namespace

Unit resolve_includes(const Source &source, std::string_view dialect,
                      const char *const *compiler_dirs) {
  return Resolver(source, dialect, compiler_dirs).run();
}

} // namespace ga
