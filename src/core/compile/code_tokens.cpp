#include "core/compile/code_tokens.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ga {
namespace {

int nesting_of(Token token) {
  return is_one_of(token.text, {"(", "[", "{"})   ? 1
         : is_one_of(token.text, {")", "]", "}"}) ? -1
                                                  : 0;
}

std::vector<Token> rest_of_line(Lexer &lexer) {
  std::vector<Token> line;
  while (const Token token = lexer.next_on_line()) line.push_back(token);
  return line;
}

/// Follows #if, #else and #endif, so that the brackets of just one branch count.
class Branches {
public:
  explicit Branches(FileTokens &file) : file_(file) {}

  bool are_open() const { return !open_.empty(); }
  /// Inside an #if 0, which often holds text that is not code.
  bool are_dead() const { return are_open() && open_.back().is_dead; }

  void follow(const std::vector<Token> &line) {
    const std::string_view name = line[0].text;
    if (name.starts_with("if")) {
      const bool is_never = name == "if" && line.size() == 2 && line[1] == "0";
      open_.push_back({{position()}, depth, are_dead() || is_never});
    } else if (are_open() && (name.starts_with("el") || name == "endif")) {
      end_branch();
      name == "endif" ? end_group() : begin_later_branch();
    }
  }

  long depth = 0;

private:
  struct Open {
    std::vector<size_t> starts;
    long depth;
    bool is_dead;
    bool is_unbalanced = false;
  };

  size_t position() const { return file_.tokens.size(); }

  void end_branch() {
    Open &open = open_.back();
    if (depth == open.depth || !std::exchange(open.is_unbalanced, true)) return;
    depth = open.depth;
    for (size_t at = open.starts.back(); at < position(); ++at) {
      file_.tokens[at].nesting = 0;
      file_.tokens[at].is_alternative = true;
    }
  }

  void begin_later_branch() {
    Open &open = open_.back();
    open.starts.push_back(position());
    open.depth = depth;
    open.is_dead = open_.size() > 1 && open_[open_.size() - 2].is_dead;
  }

  void end_group() {
    const std::vector<size_t> &starts = open_.back().starts;
    for (const size_t start : starts)
      if (start != starts[0] && start != position())
        file_.later_branches[start] = {starts[0], position()};
    open_.pop_back();
  }

  FileTokens &file_;
  std::vector<Open> open_;
};

} // namespace

MacroTable::MacroTable(const Unit &unit) {
  for (const UnitFile &file : unit.files) {
    Lexer lexer(file.text);
    while (const Token token = lexer.next()) {
      if (token != "#" || !token.starts_line || lexer.next_on_line() != "define") continue;
      const Token name = lexer.next_on_line();
      if (!is_identifier(name.text)) continue;
      std::vector<Token> body = rest_of_line(lexer);
      MacroBodies &macro = macros_[name.text];
      if (!body.empty() && body[0] == "(" && body[0].begin() == name.end()) {
        macro.takes_arguments = true;
        const auto close = std::find(body.begin(), body.end(), ")");
        body.erase(body.begin(), close == body.end() ? close : close + 1);
      }
      const auto add = [&](long sum, Token part) { return sum + code_token(part).nesting; };
      // Macros that double each other's brackets must not overflow.
      constexpr long most = 1000;
      if (macro.nesting == 0)
        macro.nesting = static_cast<int>(
            std::clamp(std::accumulate(body.begin(), body.end(), 0L, add), -most, most));
      macro.bodies.push_back(std::move(body));
    }
  }
}

const MacroBodies *MacroTable::find(std::string_view name) const {
  const auto found = macros_.find(name);
  return found == macros_.end() ? nullptr : &found->second;
}

std::vector<std::string_view> MacroTable::names() const {
  std::vector<std::string_view> all;
  all.reserve(macros_.size());
  for (const auto &entry : macros_) all.push_back(entry.first);
  return all;
}

std::set<std::string_view> MacroTable::leading_to(bool (*test)(std::string_view)) const {
  std::multimap<std::string_view, std::string_view> users;
  std::vector<std::string_view> waiting;
  for (const auto &[name, macro] : macros_)
    for (const std::vector<Token> &body : macro.bodies)
      for (const Token token : body)
        if (test(token.text))
          waiting.push_back(name);
        else if (find(token.text))
          users.emplace(token.text, name);
  std::set<std::string_view> found;
  while (!waiting.empty()) {
    const std::string_view name = waiting.back();
    waiting.pop_back();
    if (!found.insert(name).second) continue;
    for (auto [user, end] = users.equal_range(name); user != end; ++user)
      waiting.push_back(user->second);
  }
  return found;
}

CodeToken MacroTable::code_token(Token token) const {
  const MacroBodies *macro = find(token.text);
  return {token, macro ? macro->nesting : nesting_of(token)};
}

FileTokens::FileTokens(const UnitFile &file, const MacroTable &macros) {
  Branches branches(*this);
  auto seam = file.seams.begin();
  Lexer lexer(file.text);
  while (const Token token = lexer.next()) {
    if (token != "#" || !token.starts_line) {
      if (branches.are_dead()) continue;
      tokens.push_back(macros.code_token(token));
      tokens.back().is_conditional = branches.are_open();
      branches.depth += tokens.back().nesting;
      continue;
    }
    const std::vector<Token> line = rest_of_line(lexer);
    if (line.empty()) continue;
    branches.follow(line);
    if (branches.are_dead() || !is_one_of(line[0].text, {"include", "pragma"})) continue;
    const auto start = static_cast<size_t>(line[0].begin() - file.text.data());
    while (seam != file.seams.end() && seam->start < start) ++seam;
    const size_t header = seam != file.seams.end() && seam->start == start ? seam->header : 0;
    directives.push_back({{line[0].begin(), line.back().end()}, tokens.size(), header});
  }
}

} // namespace ga
