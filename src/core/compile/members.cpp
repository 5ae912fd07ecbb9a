#include "core/compile/members.hpp"

#include "core/compile/lexer.hpp"
#include "core/compile/outline.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace ga {
namespace {

/// Such as "mass", "position.x" and "weights[0]".
using MemberPaths = std::vector<std::string>;

class MemberReader {
public:
  void read(std::string_view text) {
    split(text);
    while (at_ < words_.size())
      if (peek() == "typedef")
        read_typedef();
      else if (!read_struct(0))
        ++at_;
  }

  std::vector<std::string> lines() const {
    std::vector<std::string> all;
    for (const auto &[name, paths] : structs_) {
      std::string &line = all.emplace_back(name);
      for (const std::string &path : paths) line += ' ' + path;
    }
    return all;
  }

private:
  static constexpr size_t most_structs = 2048;
  static constexpr size_t most_paths = 128;
  static constexpr size_t longest_path = 200;
  static constexpr int most_nesting = 8;

  struct Word {
    std::string_view text;
    int conditions; ///< The #ifs that are open.
  };

  struct Declarator {
    std::string_view name;
    std::string subscripts;
    bool is_pointer = false;
    int conditions = 0;
  };

  /// What a statement declares, and the members of its type if that is a known struct.
  struct Statement {
    std::vector<Declarator> declarators;
    std::optional<MemberPaths> members;
  };

  void split(std::string_view text) {
    words_.clear();
    at_ = 0;
    int conditions = 0;
    Lexer lexer(text);
    while (const Token token = lexer.next())
      if (token == "#" && token.starts_line) {
        const Token directive = lexer.next_on_line();
        if (directive.text.starts_with("if")) ++conditions;
        if (directive == "endif") --conditions;
        while (lexer.next_on_line()) {
        }
      } else {
        words_.push_back({token.text, conditions});
      }
  }

  std::string_view peek(size_t ahead = 0) const {
    return at_ + ahead < words_.size() ? words_[at_ + ahead].text : "";
  }

  void skip_brackets() {
    int depth = 0;
    do {
      if (is_one_of(peek(), {"(", "[", "{"})) ++depth;
      if (is_one_of(peek(), {")", "]", "}"})) --depth;
    } while (++at_ < words_.size() && depth > 0);
  }

  bool skip_attribute() {
    if (peek(1) != "(" || !(peek().starts_with("__") || peek() == "alignas")) return false;
    ++at_;
    skip_brackets();
    return true;
  }

  /// Two definitions of a name may be in branches of an #if, so only what both have is safe.
  void define(std::string_view name, const MemberPaths &paths) {
    if (structs_.size() == most_structs && !structs_.contains(name)) return;
    const auto [known, is_new] = structs_.try_emplace(name, paths);
    if (!is_new)
      std::erase_if(known->second,
                    [&](const std::string &path) { return std::ranges::count(paths, path) == 0; });
  }

  /// Reads a definition, if one begins here.
  std::optional<MemberPaths> read_struct(int nesting) {
    if (!is_one_of(peek(), {"struct", "class"}) || nesting > most_nesting) return std::nullopt;
    if (at_ > 0 && is_one_of(words_[at_ - 1].text, {"<", ",", "enum"})) return std::nullopt;
    constexpr size_t longest_head = 32;
    size_t brace = 1;
    while (brace < longest_head && !is_one_of(peek(brace), {"{", ";", "*", "=", "struct", "class"}))
      ++brace;
    if (peek(brace) != "{" || (peek(brace - 1) == ")" && peek(2) != "(")) return std::nullopt;
    const size_t body = at_ + brace;
    std::string_view tag;
    for (++at_; at_ < body && peek() != ":";)
      if (!skip_attribute() && !is_keyword(words_[at_++].text)) tag = words_[at_ - 1].text;
    at_ = std::max(at_, body + 1);
    MemberPaths paths;
    while (at_ < words_.size() && peek() != "}")
      add_paths(read_statement(nesting + 1), words_[body].conditions, paths);
    ++at_;
    if (is_identifier(tag)) define(tag, paths);
    return paths;
  }

  static void add_paths(const Statement &statement, int conditions, MemberPaths &paths) {
    const auto add = [&](std::string path) {
      if (paths.size() < most_paths && path.size() <= longest_path)
        paths.push_back(std::move(path));
    };
    for (const Declarator &member : statement.declarators) {
      const std::string name(member.name);
      if (member.conditions != conditions) continue;
      if (!statement.members || member.is_pointer || !member.subscripts.empty())
        add(name + member.subscripts);
      else
        for (const std::string &inner : *statement.members) add(name + '.' += inner);
    }
  }

  void read_typedef() {
    ++at_;
    const Statement statement = read_statement(0);
    for (const Declarator &alias : statement.declarators)
      if (statement.members && !alias.is_pointer && alias.subscripts.empty())
        define(alias.name, *statement.members);
  }

  /// Up to its semicolon, or to the end of a function's body. Bit-fields have no offset, and are
  /// left out.
  Statement read_statement(int nesting) {
    Statement statement;
    Declarator next;
    bool has_type = false;
    bool is_data = true;
    bool in_value = false;
    int angles = 0;
    const auto finish = [&] {
      if (is_data && !next.name.empty()) statement.declarators.push_back(next);
      next = {};
      in_value = false;
    };
    while (at_ < words_.size() && !is_one_of(peek(), {";", "}"})) {
      const std::string_view word = peek();
      if (skip_attribute()) continue;
      if (auto members = read_struct(nesting)) {
        statement.members = std::move(members);
        has_type = true;
      } else if (is_one_of(word, {"(", "[", "{"})) {
        const bool ends_function = word == "{" && !is_data;
        if (word == "(" && !in_value && angles == 0) is_data = false;
        if (word == "[" && !in_value && !next.name.empty()) next.subscripts += "[0]";
        skip_brackets();
        if (ends_function) return {};
      } else if (word == ":" && peek(1) == ":") {
        at_ += 2;
        if (!in_value && angles == 0) has_type = false;
      } else if (is_one_of(word, {"public", "private", "protected"}) && peek(1) == ":") {
        at_ += 2;
      } else {
        const Word &here = words_[at_++];
        if (is_one_of(word, {"static", "typedef", "using", "friend", "operator"})) is_data = false;
        if (!in_value && (word == "<" || word == ">")) angles += word == "<" ? 1 : -1;
        if (angles > 0) continue;
        if (word == ",") finish();
        if (word == ":" && !in_value) next.name = {};
        in_value |= word == ":" || word == "=";
        if (in_value) continue;
        next.is_pointer |= word == "*";
        if (!is_identifier(word) || (is_keyword(word) && !is_built_in_type(word))) continue;
        if (has_type && !is_built_in_type(word)) {
          next.name = word;
          next.conditions = here.conditions;
        } else if (const auto known = structs_.find(word); known != structs_.end()) {
          statement.members = known->second;
        }
        has_type = true;
      }
    }
    if (peek() == ";") ++at_;
    finish();
    return statement;
  }

  std::vector<Word> words_;
  size_t at_ = 0;
  std::map<std::string_view, MemberPaths> structs_;
};

} // namespace

std::vector<std::string> find_struct_members(std::span<const std::string_view> texts) {
  MemberReader reader;
  for (const std::string_view text : texts)
    if (text.find("struct") != text.npos || text.find("class") != text.npos) reader.read(text);
  return reader.lines();
}

} // namespace ga
