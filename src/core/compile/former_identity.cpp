#include "core/compile/former_identity.hpp"

#include "core/compile/header_search.hpp"
#include "core/compile/identity.hpp"
#include "core/compile/macros.hpp"
#include "core/compile/unit.hpp"
#include "core/error.hpp"

#include <utility>

namespace ga {
namespace {

std::string with_line_feeds(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at)
    if (!text.substr(at).starts_with("\r\n")) plain += text[at] == '\r' ? '\n' : text[at];
  return plain.ends_with('\n') ? plain : plain + '\n';
}

class FormerRewriter {
public:
  /// The compiler's own headers matter to a #pragma once, by their number, and where they may
  /// include one of the user's.
  FormerRewriter(HeaderSearch &search, Macros &macros, bool has_defines, bool counts_compilers)
      : search_(search), macros_(macros), has_defines_(has_defines),
        counts_compilers_(counts_compilers) {}

  void add(const Header &header, size_t depth) {
    constexpr size_t max_depth = 1000;
    if (depth > max_depth) fail(GA_XLARGE_ERROR, "includes nest too deep");
    const size_t number = seen_.size();
    if (!seen_.insert(header.real).second) return;
    if (!header.is_users && (header.text || !counts_compilers_)) return;
    const size_t place = texts.size();
    if (header.is_users) texts.emplace_back();
    std::string text = rewrite(header, number, depth);
    if (header.is_users) texts[place] = std::move(text);
  }

  std::vector<std::string> texts; ///< Of the user's files.
  bool met_once = false;

private:
  std::string rewrite(const Header &header, size_t number, size_t depth) {
    const std::string text = with_line_feeds(search_.text_of(header));
    std::string out;
    std::string guard;
    const char *copied = text.data();
    const auto replace = [&](const Token &first, const Token &last, const std::string &with) {
      out.append(std::exchange(copied, last.end()), first.begin()) += with;
    };
    bool in_directive = false;
    for (Lexer lexer(text); const Token token = lexer.next();) {
      if (token.starts_line) in_directive = token == "#";
      if (in_directive && macros_.tests_for_header(token.text)) {
        Lexer ahead = lexer;
        if (ahead.next_on_line() != "(") continue;
        const std::string_view name = ahead.next_header_name().text;
        const Token close = ahead.next_on_line();
        if (close != ")" || !(is_header_name(name) || macros_.may_name_header(name))) continue;
        replace(token, close, answer(name, header));
        lexer = ahead;
      }
      if (token != "#" || !token.starts_line) continue;
      const Token directive = lexer.next_on_line();
      if (directive == "define") {
        macros_.define(lexer);
      } else if (directive == "pragma") {
        const Token word = lexer.next_on_line();
        if (word != "once") continue;
        met_once |= header.is_users;
        guard =
            formatted("__GA_ONCE_{}", guarded_.try_emplace(header.real.file, number).first->second);
        replace(directive, word, "define " + guard);
      } else if (directive == "include_next" || directive == "import" || directive == "embed") {
        replace(directive, directive,
                formatted("error \"use #include, not #{}:\"", directive.text));
      } else if (directive == "include") {
        if (const Token name = lexer.next_header_name())
          replace(directive, name, include(name.text, header, depth));
      }
    }
    out.append(copied, text.data() + text.size());
    if (guard.empty()) return out;
    return (depth == 0 && has_defines_ ? "" : "#ifndef " + guard + '\n') + out + "\n#endif\n";
  }

  std::string spelled(std::string_view name) {
    return is_header_name(name) ? std::string(name) : macros_.header_name(name);
  }

  std::string answer(std::string_view name, const Header &from) {
    try {
      return search_.find(spelled(name), from) ? " 1 " : " 0 ";
    } catch (const Error &error) {
      return string_literal(error.what());
    }
  }

  std::string include(std::string_view name, const Header &from, size_t depth) {
    try {
      const std::string spelling = spelled(name);
      const auto header = search_.find(spelling, from);
      if (!header) search_.fail_to_find(spelling, from);
      add(*header, depth + 1);
      return "include \"\"";
    } catch (const Error &error) {
      if (error.code() == GA_XLARGE_ERROR) throw;
      return "error " + string_literal(error.what());
    }
  }

  HeaderSearch &search_;
  Macros &macros_;
  bool has_defines_;
  bool counts_compilers_;
  std::set<RealPath> seen_;
  std::map<std::string, size_t> guarded_;
};

} // namespace

std::string former_identity(const Source &source, const char *const *compiler_dirs) try {
  HeaderSearch search(source, "", compiler_dirs);
  Macros macros;
  for (std::string define : source.defines) {
    const size_t equals = define.find('=');
    equals == std::string::npos ? define.append(" 1") : define.replace(equals, 1, " ");
    const std::string line = "define " + define;
    Lexer rest(line);
    rest.next();
    macros.define(rest);
  }
  Header main{source.name, source.folder};
  if (source.text) main.text = *source.text;
  for (bool counts_compilers = !source.headers.empty() || !source.include_dirs.empty();;) {
    FormerRewriter rewriter(search, macros, !source.defines.empty(), counts_compilers);
    rewriter.add(main, 0);
    if (macros.take_overturned() || (rewriter.met_once && !std::exchange(counts_compilers, true)))
      continue;
    return token_digest(source, {rewriter.texts.begin(), rewriter.texts.end()});
  }
} catch (const Error &) {
  return {};
}

} // namespace ga
