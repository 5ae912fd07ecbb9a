#include "core/compile/needs.hpp"

#include <algorithm>
#include <utility>

namespace ga {
namespace {

/// Types that device code cannot have a value of.
bool is_host_type(std::string_view word) {
  return word.ends_with("stream") || word.ends_with("_vector") || word.starts_with("unordered_") ||
         is_one_of(word,
                   {"string", "wstring", "string_view", "vector", "deque", "list", "map", "set",
                    "function", "shared_ptr", "unique_ptr", "thread", "mutex", "chrono"});
}

void mark_fragments(std::vector<OutlinedFile> &files) {
  std::vector<size_t> waiting;
  for (const OutlinedFile &file : files)
    for (const Piece &piece : file.pieces)
      for (const auto &directive : file.directives_at(piece.start + 1, piece.end - 1))
        waiting.push_back(directive.header);
  while (!waiting.empty()) {
    const size_t index = waiting.back();
    waiting.pop_back();
    if (index == 0 || std::exchange(files[index].is_fragment, true)) continue;
    files[index].pieces.clear();
    for (const auto &directive : files[index].text.directives) waiting.push_back(directive.header);
  }
}

} // namespace

std::span<const FileTokens::Directive> OutlinedFile::directives_at(size_t first,
                                                                   size_t last) const {
  const auto from = [&](size_t position) {
    return std::ranges::lower_bound(text.directives, position, {},
                                    &FileTokens::Directive::position);
  };
  return {from(first), from(std::max(first, last + 1))};
}

std::vector<OutlinedFile> outline_files(const Unit &unit, const Vocabulary &words) {
  std::vector<OutlinedFile> files;
  for (const UnitFile &file : unit.files) {
    files.push_back({FileTokens(file, words.macros())});
    if (file.is_users) files.back().pieces = outline(files.back().text, words);
  }
  mark_fragments(files);
  return files;
}

Needs::Needs(const std::vector<OutlinedFile> &files, const Vocabulary &words,
             const std::vector<std::string> &expressions, bool marks_all)
    : files_(files), words_(words), marks_all_(marks_all) {
  for (const OutlinedFile &file : files)
    for (const Piece &piece : file.pieces) note_declared(piece);
  for (const OutlinedFile &file : files) {
    size_t after = 0;
    for (const Piece &piece : file.pieces) {
      consider({&file, &piece, false});
      use_directives(file.directives_at(std::exchange(after, piece.end), piece.start));
    }
    if (!file.is_fragment) use_directives(file.directives_at(after, file.text.tokens.size()));
  }
  for (const std::string &expression : expressions)
    for (Lexer lexer(expression); const Token token = lexer.next();) use(token.text, false, true);
  for (size_t before = 0; before != used_.size() || !ready_.empty();) {
    settle();
    before = used_.size();
    if (pastes_) use_pasted_names();
  }
}

Share Needs::share_of(const Piece &piece) const {
  const auto found = shares_.find(&piece);
  return found == shares_.end() ? Share::nothing : found->second;
}

bool Needs::may_be_hidden(std::string_view name) const {
  return uses(name) && (constants_.contains(name) || types_.contains(name));
}

void Needs::note_declared(const Piece &piece) {
  for (const std::string_view name : piece.names) {
    if (piece.kind == Piece::Kind::type) types_.insert(name);
    if (piece.kind == Piece::Kind::variable && piece.is_constant && !piece.is_marked)
      constants_.insert(name);
    if (!piece.is_specialization) primaries_.insert(name);
    if (!piece.is_special) ++declarations_[name];
  }
  for (const Piece &member : piece.members) {
    note_declared(member);
    if (member.is_marked && member.kind == Piece::Kind::function && !member.is_macro_call)
      for (const std::string_view name : piece.names)
        device_members_.emplace(name, member.names[0]);
  }
}

void Needs::consider(const Place &place) {
  using enum Piece::Kind;
  const Piece &piece = *place.piece;
  const auto &tokens = place.file->text.tokens;
  // The toolkit's templates may be used where no name shows it.
  const bool extends_toolkit =
      piece.is_specialization && std::ranges::none_of(piece.names, [&](std::string_view name) {
        return primaries_.contains(name) || name == "hash";
      });
  if (piece.is_marked || piece.kind == unknown || (piece.kind == type && extends_toolkit)) {
    ready_.push_back(place);
  } else if (piece.kind == using_directive) {
    const bool is_within_std = piece.end - piece.start > 4 && tokens[piece.start + 2] == "std";
    if (!is_within_std) ready_.push_back(place);
  } else if (piece.kind == function) {
    consider_function(place);
  } else if (piece.kind == type ? !is_host_class(place)
                                : (piece.is_constant || marks_all_) && !needs_host_type(place)) {
    if (extends_toolkit) ready_.push_back(place);
    for (const std::string_view name : piece.names) waiting_.names.emplace(name, place);
  }
}

void Needs::consider_function(const Place &place) {
  const Piece &piece = *place.piece;
  if (piece.is_macro_call || needs_host_type(place)) return;
  const bool is_whole = wanted_share(place) == Share::all;
  // A member's class has its declaration.
  if (!is_whole && (piece.is_instantiation || (piece.is_qualified && !piece.is_specialization)))
    return;
  if (piece.is_operator)
    wait_for_operands(place);
  else if (piece.is_qualified)
    waiting_.members.emplace(piece.names[0], place);
  else
    (is_whole ? waiting_.names : waiting_.calls).emplace(piece.names[0], place);
}

void Needs::wait_for_operands(const Place &place) {
  for (size_t at = place.piece->start; at < place.piece->body; ++at)
    if (const Token &token = place.file->text.tokens[at];
        is_identifier(token.text) && !is_keyword(token.text))
      waiting_.names.emplace(token.text, place);
}

/// Of a class that stays. All that its layout or its construction depends on stays with it.
void Needs::consider_member(const Place &place) {
  const Piece &piece = *place.piece;
  const bool is_function = piece.kind == Piece::Kind::function && !piece.is_macro_call;
  const bool is_static = piece.kind == Piece::Kind::variable && piece.is_static;
  const bool is_alias = piece.kind == Piece::Kind::type && piece.members.empty();
  if (!piece.is_marked && !piece.is_virtual) {
    if (is_static && !piece.is_constant && !marks_all_) return;
    if ((is_function || is_static || is_alias) && needs_host_type(place)) return;
    if (is_function && !piece.is_special && !piece.is_operator && !piece.is_constant &&
        !uses(piece.names[0])) {
      waiting_.members.emplace(piece.names[0], place);
      return;
    }
  }
  ready_.push_back(place);
}

/// One that could not be compiled. Left out, it does no harm where a kernel's variable has its
/// name.
bool Needs::is_host_class(const Place &place) const {
  const auto is_host_data = [&](const Piece &member) {
    return member.kind == Piece::Kind::variable && !member.is_static &&
           needs_host_type({place.file, &member, true});
  };
  const Piece &piece = *place.piece;
  const auto is_unique = [&](std::string_view name) { return declarations_.at(name) == 1; };
  return std::ranges::all_of(piece.names, is_unique) && !piece.is_specialization &&
         std::ranges::any_of(piece.members, is_host_data);
}

bool Needs::needs_host_type(const Place &place) const {
  const auto &tokens = place.file->text.tokens;
  for (size_t at = place.piece->start; at + 1 < place.piece->body && tokens[at] != "="; ++at) {
    const bool is_type = is_one_of(tokens[at + 1].text, {"<", "&", "*", ":"}) ||
                         is_identifier(tokens[at + 1].text) || (at > 0 && tokens[at - 1] == ":");
    if (is_type && is_host_type(tokens[at].text) && !types_.contains(tokens[at].text) &&
        !words_.macros().find(tokens[at].text))
      return true;
  }
  return false;
}

Share Needs::wanted_share(const Place &place) const {
  const Piece &piece = *place.piece;
  if (marks_all_ || piece.is_macro_call) return Share::all;
  if (piece.kind == Piece::Kind::type)
    return piece.body != piece.end && !place.is_member ? Share::head : Share::all;
  if (piece.is_marked) return Share::all;
  if (piece.kind != Piece::Kind::function || piece.is_constant || piece.is_defaulted)
    return Share::all;
  // The definition of a member need not repeat the mark that it has in its class.
  for (size_t at = piece.start; piece.is_qualified && at < piece.name; ++at)
    if (device_members_.contains({place.file->text.tokens[at].text, piece.names[0]}))
      return piece.is_specialization ? Share::head : Share::all;
  return Share::head;
}

void Needs::keep(const Place &place) {
  const Piece &piece = *place.piece;
  const Share share = wanted_share(place);
  if (!shares_.emplace(&piece, share).second) return;
  size_t at = piece.start;
  if (piece.kind != Piece::Kind::unknown)
    for (const Piece &member : piece.members) {
      use(*place.file, at, member.start);
      at = member.end;
      consider_member({place.file, &member, true});
    }
  use(*place.file, at, share == Share::all ? piece.end : piece.body);
}

void Needs::use(const OutlinedFile &file, size_t start, size_t end) {
  const auto &tokens = file.text.tokens;
  for (size_t at = start; at < end; ++at) {
    const bool is_member = (at > 0 && tokens[at - 1] == "." && (at < 2 || tokens[at - 2] != ".")) ||
                           (at > 1 && tokens[at - 1] == ">" && tokens[at - 2] == "-" &&
                            (at < 3 || tokens[at - 3] != "-"));
    const bool is_call = at + 1 < tokens.size() && is_one_of(tokens[at + 1].text, {"(", "<"});
    use(tokens[at].text, is_member, is_call);
  }
  use_directives(file.directives_at(start, end));
}

void Needs::use_directives(std::span<const FileTokens::Directive> directives) {
  for (const auto &directive : directives) {
    // As in #pragma unroll COUNT.
    if (directive.text.starts_with("pragma"))
      for (Lexer lexer(directive.text); const Token token = lexer.next();)
        use(token.text, false, false);
    if (const OutlinedFile &header = files_[directive.header];
        header.is_fragment && fragments_used_.insert(directive.header).second)
      use(header, 0, header.text.tokens.size());
  }
}

void Needs::use(std::string_view word, bool is_member, bool is_call) {
  if (word.empty() || !is_name_character(word[0])) return;
  const auto wake = [&](std::multimap<std::string_view, Place> &waiting) {
    const auto [first, last] = waiting.equal_range(word);
    for (auto entry = first; entry != last; ++entry) ready_.push_back(entry->second);
    waiting.erase(first, last);
  };
  if (used_.insert(word).second && words_.macros().find(word)) macros_ready_.push_back(word);
  wake(waiting_.members);
  if (!is_member) wake(waiting_.names);
  if (!is_member && is_call) wake(waiting_.calls);
}

void Needs::settle() {
  while (!ready_.empty() || !macros_ready_.empty()) {
    for (const Place &place : std::exchange(ready_, {})) keep(place);
    for (const std::string_view name : std::exchange(macros_ready_, {}))
      for (const std::vector<Token> &body : words_.macros().find(name)->bodies)
        for (size_t at = 0; at < body.size(); ++at) {
          pastes_ |= at > 0 && body[at] == "#" && body[at - 1] == "#";
          use(body[at].text, false, true);
        }
  }
}

/// Each name that ## could make of the words that are used.
void Needs::use_pasted_names() {
  std::vector<std::string_view> names = words_.macros().names();
  for (const auto *waiting : {&waiting_.members, &waiting_.names, &waiting_.calls})
    for (const auto &entry : *waiting) names.push_back(entry.first);
  constexpr size_t longest = 128;
  for (const std::string_view name : names) {
    if (name.size() > longest || uses(name)) continue;
    std::vector<bool> can_end(name.size() + 1);
    can_end[0] = true;
    for (size_t start = 0; start < name.size(); ++start)
      for (size_t end = start + 1; can_end[start] && end <= name.size(); ++end)
        if (uses(name.substr(start, end - start))) can_end[end] = true;
    if (can_end.back()) use(name, false, true);
  }
}

} // namespace ga
