#include "core/compile/source_names.hpp"

#include "core/compile/lexer.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace ga {
namespace {

/// Follows code, or the body of one macro.
class DefinitionFinder {
public:
  /// The name that `token` shows to be defined, if any.
  std::string_view feed(std::string_view token) {
    const std::string_view found = defined_before(token);
    closed_ = {};
    if (token == "(") calls_.push_back(last_);
    if (token == ")" && !calls_.empty()) {
      closed_ = calls_.back();
      calls_.pop_back();
    }
    if (token == "{") ++braces_;
    if (token == "}" && braces_ > 0) --braces_;
    if (token == "typedef") typedef_at_ = braces_;
    if (token == ";" && typedef_at_ == braces_) typedef_at_.reset();
    before_last_ = last_;
    last_ = token;
    return found;
  }

private:
  std::string_view defined_before(std::string_view token) const {
    if (token == "{" && !closed_.empty()) return closed_;
    if (token == "{" && is_one_of(before_last_, {"struct", "class", "union", "enum"})) return last_;
    // A constant is not compared with a single =, so it is being declared.
    if (last_ == "=" && token != "=" && is_capitals(before_last_)) return before_last_;
    if (!calls_.empty() || !is_one_of(token, {";", ",", "[", "=", "__attribute__"})) return {};
    const bool is_of_file =
        braces_ == 0 && is_identifier(before_last_) && !is_one_of(before_last_, {"return", "else"});
    return typedef_at_ == braces_ || is_of_file ? last_ : std::string_view();
  }

  static bool is_capitals(std::string_view word) {
    return std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  }

  std::string_view last_;
  std::string_view before_last_;
  std::vector<std::string_view> calls_; ///< What precedes each open bracket.
  std::string_view closed_;             ///< The same, of the one that has just closed.
  size_t braces_ = 0;
  std::optional<size_t> typedef_at_;
};

} // namespace

void SourceNames::read(std::string_view text) {
  pastes_ |= text.find("##") != std::string_view::npos;
  const auto note = [&](const Token &token, DefinitionFinder &finder) {
    if (is_name_character(token.text[0])) words_.insert(token.text);
    if (const std::string_view name = finder.feed(token.text); !name.empty()) defined_.insert(name);
  };
  DefinitionFinder code;
  for (Lexer lexer(text); const Token token = lexer.next();) {
    if (token != "#" || !token.starts_line) {
      note(token, code);
      continue;
    }
    if (is_one_of(lexer.next_on_line().text, {"define", "undef"}))
      defined_.insert(lexer.next_on_line().text);
    DefinitionFinder directive;
    while (const Token part = lexer.next_on_line()) note(part, directive);
  }
}

bool SourceNames::defines_any(std::string_view prefix) const {
  const auto first = defined_.lower_bound(prefix);
  return first != defined_.end() && first->starts_with(prefix);
}

bool SourceNames::mentions_any(std::string_view prefix) const {
  return std::ranges::any_of(words_, [&](auto word) { return word.starts_with(prefix); }) ||
         lacks(prefix) || lacks(prefix.substr(0, prefix.size() - 1));
}

bool SourceNames::is_made_of(std::string_view name, size_t least_first, int pieces) const {
  for (size_t cut = least_first; pieces > 1 && cut < name.size(); ++cut)
    if (words_.contains(name.substr(0, cut)) && is_made_of(name.substr(cut), 1, pieces - 1))
      return true;
  return words_.contains(name);
}

bool SourceNames::lacks(std::string_view name) const {
  // With a shorter first piece, the variables m, i and n would spell min.
  constexpr size_t least_first = 3;
  return is_made_of(name, least_first, pastes_ ? 3 : 1) && !defines(name);
}

} // namespace ga
