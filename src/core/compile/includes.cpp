#include "core/compile/includes.hpp"

#include "core/compile/header_search.hpp"
#include "core/compile/macros.hpp"
#include "core/error.hpp"

#include <algorithm>
#include <utility>

namespace ga {
namespace {

/// Deeper than any compiler goes. It bounds the recursion here.
constexpr size_t max_include_depth = 1000;

std::string with_lf(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = 0; (at = text.find('\r')) != std::string_view::npos;) {
    plain.append(text.substr(0, at)) += '\n';
    text.remove_prefix(at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
  }
  plain += text;
  if (!plain.ends_with('\n')) plain += '\n';
  return plain;
}

/// Whether a backslash and a newline may hide the rest of an #include from this scanner.
bool is_cut(const Token &directive, std::string_view text) {
  if (!directive || directive == "include" ||
      !std::string_view("include").starts_with(directive.text))
    return false;
  return std::string_view(directive.end(), text.data() + text.size()).starts_with("\\\n");
}

/// Directives that would make the compiler read a file that the cache's key lacks.
bool reads_file_unseen(Token directive) {
  return directive == "include_next" || directive == "import" || directive == "embed";
}

class Resolver {
public:
  Resolver(const Source &source, HeaderSearch &search, Macros &macros, OwnHeader own_header)
      : source_(source), search_(search), macros_(macros), own_header_(own_header) {}

  Unit run() {
    std::string prelude;
    for (std::string define : source_.defines) {
      const size_t equals = define.find('=');
      equals == std::string::npos ? define.append(" 1") : define.replace(equals, 1, " ");
      const std::string line = "define " + define + "\n";
      prelude += "#" + line;
      Lexer rest(line);
      rest.next();
      macros_.define(rest);
    }
    Header main{source_.name, source_.folder};
    if (source_.text) main.text = *source_.text;
    add(main, prelude.empty() ? "" : line_directive(1, "<defines>") + prelude);
    return std::move(unit_);
  }

private:
  struct Open {
    size_t file;
    const Header *header;
    size_t conditions = 0; ///< The #if directives around the present line.
    std::string once_macro{};
  };

  size_t add(const Header &header, const std::string &prelude = "") {
    if (open_.size() > max_include_depth)
      fail(GA_XLARGE_ERROR, "includes nest deeper than the limit of {}", max_include_depth);
    std::string text = with_lf(search_.text_of(header));
    if (text.size() > max_source_size + 1 - total_size_)
      fail(GA_XLARGE_ERROR, "the source and its headers are larger than the limit of {} bytes",
           max_source_size);
    total_size_ += text.size();
    const size_t file = unit_.files.size();
    unit_.files.push_back({header.name, "", header.is_users});
    files_[header.real] = file;
    open_.push_back({file, &header});
    std::vector<UnitFile::Seam> seams;
    const std::string body = rewrite(text, seams);
    const std::string once = open_.back().once_macro;
    open_.pop_back();
    const std::string head =
        prelude + (once.empty() ? "" : "#ifndef " + once + "\n") + line_directive(1, header.name);
    for (UnitFile::Seam &seam : seams) {
      seam.start += head.size();
      seam.end += head.size();
    }
    unit_.files[file].text = head + body + (once.empty() ? "" : "\n#endif\n");
    unit_.files[file].seams = std::move(seams);
    unit_.files[file].original = std::move(text);
    return file;
  }

  /// A guard takes the place of #pragma once, which means nothing in a text that is joined.
  const std::string &guard_open_file() {
    Open &open = open_.back();
    const size_t first = guarded_.try_emplace(open.header->real.file, open.file).first->second;
    return open.once_macro = formatted("__GA_ONCE_{}", first);
  }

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
    bool in_directive = false;
    Lexer lexer(text);
    while (const Token token = lexer.next()) {
      // A compiler does not see the #line after an include in a branch that it skips.
      if (token.starts_line && std::exchange(branch_ended, false) && !seams.empty()) {
        const size_t at = replace(token.begin(), token.begin(), "");
        seams.push_back({at, at, line, 0});
      }
      if (token.starts_line) in_directive = token == "#";
      if (in_directive && macros_.tests_for_header(token.text)) {
        Lexer ahead = lexer;
        if (ahead.next_on_line() != "(") continue;
        const Token name = ahead.next_header_name();
        const Token close = ahead.next_on_line();
        if (close != ")" || !(is_header_name(name.text) || macros_.may_name_header(name.text)))
          continue;
        replace(token.begin(), close.end(), answer_has_include(name.text));
        lexer = ahead;
      }
      if (token != "#" || !token.starts_line) continue;
      const Token directive = lexer.next_on_line();
      branch_ended = directive == "endif" || directive.text.starts_with("el");
      if (directive == "pragma") {
        const Token word = lexer.next_on_line();
        if (word == "once") replace(directive.begin(), word.end(), "define " + guard_open_file());
      } else if (is_cut(directive, text)) {
        replace(directive.begin(), directive.end(),
                "error \"write a directive's name on one line:\" ");
      } else if (reads_file_unseen(directive)) {
        replace(directive.begin(), directive.end(),
                formatted("error \"use #include, not #{}:\"", directive.text));
      } else if (directive != "include") {
        follow(directive, lexer);
      } else if (const Token name = lexer.next_header_name()) {
        try {
          if (const auto own = include_own(name.text)) {
            replace(directive.begin(), name.end(), *own);
            continue;
          }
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
    if (directive == "define") macros_.define(rest);
  }

  std::string spelling_of(std::string_view name) {
    return is_header_name(name) ? std::string(name) : macros_.header_name(name);
  }

  /// Where there is no answer, a string, which is an error in any #if that is reached.
  std::string answer_has_include(std::string_view name) {
    try {
      const std::string spelling = spelling_of(name);
      return search_.find(spelling, *open_.back().header) || find_own(spelling) ? " 1 " : " 0 ";
    } catch (const Error &error) {
      return string_literal(error.what());
    }
  }

  std::optional<ga_own_header> find_own(const std::string &spelling) const {
    ga_own_header own{sizeof own, nullptr, 0};
    const std::string name(unquoted(spelling));
    if (!own_header_) return std::nullopt;
    if (own_header_(name.c_str(), &own) != GA_NO_ERROR) throw std::bad_alloc();
    return own.name ? std::optional(own) : std::nullopt;
  }

  /// The directive for a header of the compiler's, unless one of the user's has its name.
  std::optional<std::string> include_own(std::string_view name) {
    if (!is_header_name(name)) unit_.other_includes.emplace_back(name);
    const std::string spelling = spelling_of(name);
    const auto header = search_.find(spelling, *open_.back().header);
    if (header && header->is_users && !search_.is_compilers(*header, spelling)) return std::nullopt;
    unit_.other_includes.emplace_back(unquoted(spelling));
    const auto own = find_own(spelling);
    if (!own) return std::nullopt;
    const auto is_certain = [](const Open &open) { return open.conditions == 0; };
    unit_.includes_host_code |= own->has_host_code && std::ranges::all_of(open_, is_certain);
    return formatted("include <{}>", *own->name ? own->name : unquoted(spelling));
  }

  size_t file_for(std::string_view name) {
    const std::string spelling = spelling_of(name);
    const auto header = search_.find(spelling, *open_.back().header);
    if (!header) search_.fail_to_find(spelling, *open_.back().header);
    const auto known = files_.find(header->real);
    if (known == files_.end()) return add(*header);
    refuse_endless_cycle(known->second);
    return known->second;
  }

  void refuse_endless_cycle(size_t file) const {
    const auto first =
        std::find_if(open_.begin(), open_.end(), [&](const Open &o) { return o.file == file; });
    const auto can_end = [](const Open &open) {
      return open.conditions > 0 || !open.once_macro.empty();
    };
    if (first == open_.end() || std::any_of(first, open_.end(), can_end)) return;
    std::string cycle;
    for (auto open = first; open != open_.end(); ++open) cycle += open->header->name + " includes ";
    fail(GA_VALUE_ERROR, "include cycle: {}{}", cycle, first->header->name);
  }

  const Source &source_;
  HeaderSearch &search_;
  Macros &macros_;
  OwnHeader own_header_;
  Unit unit_;
  size_t total_size_ = 0;
  std::vector<Open> open_;
  std::map<RealPath, size_t> files_;
  std::map<std::string, size_t> guarded_;
};

Unit resolve_with(const Source &source, HeaderSearch &search, OwnHeader own_header) {
  Macros macros;
  for (;;) {
    Unit unit = Resolver(source, search, macros, own_header).run();
    if (!macros.take_overturned()) return unit;
  }
}

} // namespace

Unit resolve_includes(const Source &source, std::string_view dialect,
                      const char *const *compiler_dirs, OwnHeader own_header) {
  HeaderSearch search(source, dialect, compiler_dirs);
  return resolve_with(source, search, own_header);
}

std::vector<Unit> resolve_parts(const Source &source, std::string_view dialect,
                                const char *const *compiler_dirs, OwnHeader own_header) {
  HeaderSearch search(source, dialect, compiler_dirs);
  std::vector<Unit> units;
  units.push_back(resolve_with(source, search, own_header));
  for (size_t part = 1; part <= source.link.size(); ++part)
    units.push_back(resolve_with(part_of(source, part), search, own_header));
  return units;
}

void read_users_files(Source &source) {
  HeaderSearch search(source, "", nullptr);
  try {
    resolve_with(source, search, nullptr);
    for (size_t part = 1; part <= source.link.size(); ++part)
      resolve_with(part_of(source, part), search, nullptr);
  } catch (const Error &) { // NOLINT(bugprone-empty-catch)
    // The build meets it again, and reports it.
  }
  source.disk = search.disk();
}

} // namespace ga
