#include "core/compile/outline.hpp"

#include <algorithm>

namespace ga {
namespace {

using Kind = Piece::Kind;

/// Of classes in classes, and of macros that call macros. It bounds the recursion here.
constexpr int max_outline_depth = 16;

bool is_device_word(std::string_view word) {
  const bool is_toolkits = word.starts_with("_CCCL_") || word.starts_with("__CUDA_");
  return is_one_of(word,
                   {"__global__", "__device__", "__constant__", "__shared__", "__managed__"}) ||
         (is_toolkits && word.find("DEVICE") != std::string_view::npos);
}

bool is_constant_word(std::string_view word) {
  return is_one_of(word, {"const", "constexpr", "consteval"});
}

bool is_class_key(std::string_view word) {
  return is_one_of(word, {"struct", "class", "union", "enum"});
}

/// A word whose parentheses are no list of parameters.
bool is_attribute(std::string_view word) {
  return is_one_of(word,
                   {"__attribute__", "__declspec", "__align__", "alignas", "__launch_bounds__",
                    "__cluster_dims__", "__block_size__", "__maxnreg__", "decltype", "typeof",
                    "__typeof__", "noexcept", "throw", "requires", "asm", "__asm__"});
}

class Outliner {
public:
  Outliner(std::span<const CodeToken> tokens, const std::map<size_t, FileTokens::Group> &branches,
           const Vocabulary &words, int depth, bool is_class)
      : tokens_(tokens), branches_(branches), words_(words), depth_(depth), is_class_(is_class) {}

  std::vector<Piece> read_from(size_t start) {
    std::vector<Piece> pieces;
    for (at_ = start; at_ < tokens_.size();)
      if (!skip_between_pieces()) pieces.push_back(read_piece());
    return pieces;
  }

private:
  /// What has been seen of the piece that is being read.
  struct Head {
    size_t word = 0;       ///< The position of the last name, plus 1.
    size_t unknowns = 0;   ///< Names, not counting the later parts of a qualified one.
    bool has_type = false; ///< A built-in one, or a macro that may be a type.
    bool has_key = false;  ///< Such as struct, with no body yet.
    bool is_enum = false;
    bool is_alias = false;
    bool is_constexpr = false; ///< Or a macro may make it so.
    bool has_variables = false;
    bool is_unreadable = false;
  };

  std::string_view text(size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  bool is_name(size_t at) const { return is_identifier(text(at)) && !is_keyword(text(at)); }
  bool is_scope(size_t at) const { return text(at) == ":" && text(at + 1) == ":"; }

  size_t after_brackets(size_t at) const {
    for (long depth = 0; at < tokens_.size();)
      if ((depth += tokens_[at++].nesting) <= 0) break;
    return at;
  }

  /// The position of the first of `stops`, or of a closing bracket, outside brackets.
  size_t find(size_t at, std::initializer_list<std::string_view> stops) const {
    while (at < tokens_.size() && tokens_[at].nesting >= 0 &&
           (tokens_[at].is_alternative || !is_one_of(text(at), stops)))
      at = after_brackets(at);
    return at;
  }

  size_t after_call(size_t at) const {
    const MacroBodies *macro = words_.macros().find(text(at));
    const bool is_call = text(at + 1) == "(" && (!macro || macro->takes_arguments);
    return is_call ? after_brackets(at + 1) : at + 1;
  }

  bool skip_between_pieces() {
    const std::string_view word = text(at_);
    const bool is_label = is_one_of(word, {"public", "protected", "private"});
    const bool is_linkage = word == "extern" && text(at_ + 1).starts_with('"');
    if (word == "_Pragma" || words_.stands_alone(word)) {
      at_ = after_call(at_);
    } else if (word == ";" || tokens_[at_].nesting < 0 || tokens_[at_].is_alternative) {
      ++at_;
    } else if (is_label && text(at_ + 1) == ":") {
      at_ += 2;
    } else if (is_linkage && text(at_ + 2) == "{") {
      at_ += 3;
    } else if (word == "namespace" || (word == "inline" && text(at_ + 1) == "namespace")) {
      const size_t open = find(at_, {"{", "=", ";"});
      if (text(open) != "{") return false;
      at_ = open + 1;
    } else {
      return false;
    }
    return true;
  }

  Piece read_piece() {
    piece_ = {};
    head_ = {};
    piece_.start = at_;
    const bool has_ended = read_statement() || read_macro_call() || read_declaration();
    // Each branch of an #if may have its own end for what began before the #if.
    if (const auto later = branches_.find(at_);
        later != branches_.end() && later->second.start > piece_.start)
      at_ = std::min(later->second.end, tokens_.size());
    piece_.end = at_ = std::max(at_, piece_.start + 1);
    if (piece_.body == 0 || piece_.body > piece_.end) piece_.body = piece_.end;
    find_marks();
    if (!has_ended || head_.is_unreadable) piece_.kind = Kind::unknown;
    return std::move(piece_);
  }

  void find_marks() {
    const auto &members = piece_.members;
    for (size_t at = piece_.start; at < piece_.end; ++at) {
      // A host function may hold a device lambda, but nothing holds a kernel.
      const bool counts = piece_.kind != Kind::function || at < piece_.body ||
                          tokens_[at].is_alternative || text(at) == "__global__";
      if (!counts || !words_.marks_device(text(at))) continue;
      piece_.is_marked = true;
      // The variables that follow a class are not the host's if the mark is theirs.
      const bool is_members = !members.empty() && at >= members[0].start && at < members.back().end;
      if (piece_.kind == Kind::type && !is_members) piece_.body = piece_.end;
    }
  }

  /// What its first word tells all about.
  bool read_statement() {
    if (!is_one_of(text(at_), {"static_assert", "namespace", "using"})) return false;
    const size_t end = find(at_, {";"});
    if (text(end) != ";") return false;
    if (text(at_) != "static_assert") {
      const bool is_directive = text(at_ + 1) == "namespace";
      piece_.kind = is_directive ? Kind::using_directive : Kind::type;
      piece_.names = {text(find(at_, {"="}, end) == end ? end - 1 : at_ + 1)};
    }
    at_ = end + 1;
    return true;
  }

  size_t find(size_t at, std::initializer_list<std::string_view> stops, size_t end) const {
    while (at < end && !is_one_of(text(at), stops)) ++at;
    return at;
  }

  /// A macro that stands for whole declarations. It is what they are.
  bool read_macro_call() {
    const MacroBodies *macro = words_.macros().find(text(at_));
    if (!macro || macro->nesting != 0) return false;
    const size_t end = after_call(at_);
    const auto is_whole = [](const std::vector<Token> &body) {
      return !body.empty() && (body.back() == ";" || body.back() == "}");
    };
    if (text(end) != ";" && std::none_of(macro->bodies.begin(), macro->bodies.end(), is_whole))
      return false;
    piece_.is_macro_call = true;
    piece_.kind = depth_ < max_outline_depth && !is_class_ ? Kind::function : Kind::unknown;
    for (size_t at = at_ + 1; at < end; ++at) {
      if (is_name(at)) piece_.names.push_back(text(at));
      if (is_class_key(text(at)) || is_constant_word(text(at))) piece_.kind = Kind::unknown;
    }
    for (const std::vector<Token> &body : macro->bodies)
      if (piece_.kind != Kind::unknown) add_macro_body(body);
    at_ = text(end) == ";" ? end + 1 : end;
    return true;
  }

  void add_macro_body(const std::vector<Token> &body) {
    std::vector<CodeToken> tokens;
    bool pastes = false;
    for (size_t at = 0; at < body.size(); ++at)
      if (body[at] == "#" && at + 1 < body.size() && body[at + 1] == "#") {
        pastes = true;
        at += 2;
      } else {
        tokens.push_back(words_.macros().code_token(body[at]));
      }
    tokens.push_back({{";"}});
    // Macros that this one calls are not followed: they could multiply.
    for (const Piece &inner : Outliner(tokens, {}, words_, max_outline_depth, false).read_from(0)) {
      const bool is_host =
          (inner.kind == Kind::function || inner.kind == Kind::variable) && !inner.is_constant;
      if (is_host || piece_.kind == Kind::unknown) continue;
      const bool is_nameless = inner.kind == Kind::unknown || inner.is_specialization || pastes;
      piece_.kind = is_nameless ? Kind::unknown : Kind::type;
      piece_.names.insert(piece_.names.end(), inner.names.begin(), inner.names.end());
    }
  }

  /// False if the text ends first.
  bool read_declaration() {
    while (at_ < tokens_.size() && tokens_[at_].nesting >= 0) {
      const CodeToken &token = tokens_[at_];
      if (token.is_alternative) {
        ++at_;
      } else if (token == ";") {
        end_declaration();
        return true;
      } else if (piece_.kind == Kind::function) {
        if (read_after_params()) return true;
      } else if (token == "{") {
        if (read_braces()) return true;
      } else if (token == "(") {
        read_parentheses();
      } else if (token.nesting > 0) {
        head_.is_unreadable |= token != "[";
        at_ = after_brackets(at_);
      } else if (is_identifier(token.text)) {
        read_word();
      } else {
        read_punctuation();
      }
    }
    return false;
  }

  void end_declaration() {
    ++at_;
    if (piece_.kind == Kind::function) {
      // With no type and no body, it is a call of a macro of the toolkit's, or a mistake.
      head_.is_unreadable |= piece_.is_special && !is_class_ && !piece_.is_qualified;
      return;
    }
    const bool has_type = head_.has_type || head_.has_key;
    if (head_.is_alias || (head_.has_key && head_.unknowns < 2)) {
      piece_.kind = Kind::type;
    } else if (piece_.kind != Kind::type) {
      piece_.kind = Kind::variable;
      head_.is_unreadable |= !has_type && head_.unknowns != 2;
    }
    if (piece_.kind != Kind::type || head_.is_alias || !head_.has_variables || piece_.is_constant)
      piece_.body = 0;
  }

  void read_word() {
    const std::string_view word = text(at_);
    const MacroBodies *macro = words_.macros().find(word);
    piece_.is_constant |= words_.may_be_constant(word);
    head_.is_constexpr |= word != "const" && words_.may_be_constant(word);
    piece_.is_virtual |= words_.may_be_virtual(word);
    piece_.is_static |= word == "static";
    head_.is_alias |= is_one_of(word, {"typedef", "using", "concept"});
    if (word == "template") {
      piece_.is_instantiation |= text(at_ + 1) != "<";
      piece_.is_specialization |= text(at_ + 1) == "<" && text(at_ + 2) == ">";
      ++at_;
    } else if (word == "operator") {
      read_operator();
    } else if (is_attribute(word) || (macro && macro->takes_arguments)) {
      head_.has_type = true;
      // A macro may write the name, as in void NAME(scale)(int).
      for (const size_t end = after_call(at_); at_ < end; ++at_)
        if (macro && is_name(at_)) add_name();
    } else if (is_built_in_type(word) || is_class_key(word)) {
      // As in "KERNEL void" where no macro has that name.
      head_.is_unreadable |= head_.unknowns > 0 && !head_.has_key && piece_.kind != Kind::type;
      (is_class_key(word) ? head_.has_key : head_.has_type) = true;
      if (is_class_key(word) && piece_.kind != Kind::type) piece_.key = at_;
      head_.is_enum |= word == "enum";
      ++at_;
    } else {
      if (is_name(at_)) {
        head_.has_type |= macro != nullptr;
        const bool continues = at_ >= 2 && is_scope(at_ - 2) && head_.word != 0;
        if (!macro && !continues && !head_.has_variables) ++head_.unknowns;
        head_.has_variables |= piece_.kind == Kind::type && !macro;
        add_name();
      }
      ++at_;
    }
  }

  void add_name() {
    head_.word = at_ + 1;
    // What a name, ::, * or & follows is a type that the piece only uses.
    const bool has_declarator =
        !head_.has_key && is_name(at_ + 1) && !words_.macros().find(text(at_ + 1));
    if (!has_declarator && !is_scope(at_ + 1) && !is_one_of(text(at_ + 1), {"*", "&"}))
      piece_.names.push_back(text(at_));
  }

  void read_punctuation() {
    if (text(at_) == "<") {
      const size_t end = after_angles(tokens_, at_);
      piece_.is_specialization |=
          head_.has_key && is_one_of(text(end), {"{", ":"}) && !is_scope(end);
      if (head_.word == at_ && (is_name(end) || is_scope(end)) && !piece_.names.empty() &&
          !head_.has_key)
        piece_.names.pop_back();
      at_ = end;
    } else if (is_scope(at_)) {
      at_ += 2;
    } else if (text(at_) == ":" && head_.has_key) {
      at_ = find(at_, {"{", ";"});
    } else if (text(at_) == "=" || text(at_) == ":") {
      head_.has_variables = true;
      at_ = find(at_, {",", ";"});
      // The commas may be those of a template's arguments.
      for (const size_t end = find(at_, {";"}); at_ < end; at_ = after_brackets(at_))
        if (text(at_ - 1) != "=" && is_name(at_) && is_one_of(text(at_ + 1), {"=", "[", ",", ";"}))
          piece_.names.push_back(text(at_));
    } else {
      if (text(at_) == "*" && !head_.has_variables) piece_.is_constant = head_.is_constexpr;
      head_.has_variables |= text(at_) == ",";
      ++at_;
    }
  }

  void read_operator() {
    piece_.is_operator = true;
    head_.word = ++at_;
    if (text(at_) == "(") at_ += 2;
    at_ = find(std::min(at_, tokens_.size()), {"(", ";"});
    if (text(at_) == "(") begin_function();
  }

  void read_parentheses() {
    const std::string_view first = text(at_ + 1);
    const bool is_value = !first.empty() && !is_identifier(first) &&
                          !is_one_of(first, {")", ":", ".", "[", "*", "&"});
    const bool is_declarator = is_one_of(first, {"*", "&"}) ||
                               (is_name(at_ + 1) && text(at_ + 2) == "*" && is_name(at_ + 3) &&
                                text(at_ + 4) == ")" && text(at_ + 5) == "(");
    if (head_.word != 0 && !is_value && !is_declarator && !head_.is_alias && !head_.has_variables) {
      begin_function();
      return;
    }
    const bool has_names = !head_.has_variables && (is_declarator || head_.word == 0);
    head_.has_type |= is_declarator;
    head_.has_variables = true;
    for (const size_t end = after_brackets(at_); at_ < end; ++at_)
      if (has_names && is_name(at_)) piece_.names.push_back(text(at_));
  }

  void begin_function() {
    piece_.kind = Kind::function;
    piece_.name = head_.word - 1;
    piece_.params = at_;
    piece_.names = {text(piece_.name)};
    const size_t before = piece_.name - (piece_.name > 0 && text(piece_.name - 1) == "~");
    piece_.is_qualified = before >= 2 && is_scope(before - 2);
    piece_.is_special = !head_.has_type && head_.unknowns < (piece_.is_operator ? 1 : 2);
    piece_.is_constant = head_.is_constexpr;
    at_ = after_brackets(at_);
  }

  /// True at the end of the body.
  bool read_after_params() {
    const std::string_view word = text(at_);
    piece_.is_virtual |= word == "override" || word == "final";
    piece_.is_defaulted |= word == "default" || word == "delete";
    if (is_scope(at_)) {
      at_ += 2;
      return false;
    }
    const bool opens = tokens_[at_].nesting > 0 && !is_one_of(word, {"(", "["});
    if (piece_.body == 0 && (opens || word == ":" || word == "try")) piece_.body = at_;
    const bool is_initializer = piece_.body != at_ && text(piece_.body) == ":" &&
                                (is_name(at_ - 1) || text(at_ - 1) == ">");
    at_ = after_brackets(at_);
    return opens && !is_initializer && text(at_) != "catch";
  }

  /// True if they end the piece.
  bool read_braces() {
    const size_t open = at_;
    at_ = after_brackets(open);
    if (head_.has_key && head_.unknowns < 2) {
      piece_.kind = Kind::type;
      // The attributes that follow, such as packed, are the type's.
      piece_.attributes = {at_, at_};
      for (size_t &end = piece_.attributes.second; words_.may_be_attribute(text(end));)
        end = after_call(end);
      piece_.body = piece_.attributes.second;
      head_.has_key = false;
      head_.is_enum ? add_enumerators(open + 1) : add_members(open + 1);
      return false;
    }
    head_.has_variables = true;
    if (text(at_) == ";" || text(at_) == ",") return false;
    // Its head is a macro, or something else that was not understood.
    const bool is_function = open > piece_.start && text(open - 1) == ")";
    piece_.kind = is_function ? Kind::function : Kind::unknown;
    piece_.is_macro_call = true;
    piece_.body = open;
    return true;
  }

  void add_enumerators(size_t start) {
    for (size_t at = start; at < at_; ++at)
      if (is_name(at)) piece_.names.push_back(text(at));
  }

  void add_members(size_t start) {
    if (depth_ < max_outline_depth)
      piece_.members =
          Outliner(tokens_.first(at_), branches_, words_, depth_ + 1, true).read_from(start);
  }

  std::span<const CodeToken> tokens_;
  const std::map<size_t, FileTokens::Group> &branches_;
  const Vocabulary &words_;
  int depth_;
  bool is_class_;
  size_t at_ = 0;
  Piece piece_;
  Head head_;
};

} // namespace

Vocabulary::Vocabulary(const Unit &unit)
    : macros_(unit), device_(macros_.leading_to(is_device_word)),
      constant_(macros_.leading_to(is_constant_word)),
      virtual_(macros_.leading_to([](std::string_view word) { return word == "virtual"; })),
      attribute_(macros_.leading_to(is_attribute)),
      alone_(macros_.leading_to(
          [](std::string_view word) { return word == "_Pragma" || word == "namespace"; })) {
  constant_.insert({"const", "constexpr", "consteval"});
  virtual_.insert("virtual");
  attribute_.insert({"__attribute__", "__align__"});
  std::erase_if(alone_, [&](std::string_view name) { return device_.contains(name); });
  for (const auto name : macros_.leading_to([](std::string_view word) { return word == "extern"; }))
    if (macros_.find(name)->nesting > 0 && !device_.contains(name)) alone_.insert(name);
}

bool Vocabulary::marks_device(std::string_view word) const {
  return is_device_word(word) || device_.contains(word);
}

bool is_built_in_type(std::string_view word) {
  return is_one_of(word, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned",
                          "float", "double", "auto", "wchar_t", "__int128"});
}

bool is_keyword(std::string_view word) {
  return is_built_in_type(word) || is_class_key(word) || is_constant_word(word) ||
         is_attribute(word) || is_device_word(word) ||
         is_one_of(word, {"static",       "extern",     "inline",       "volatile",
                          "mutable",      "virtual",    "explicit",     "friend",
                          "typedef",      "typename",   "template",     "using",
                          "concept",      "operator",   "final",        "thread_local",
                          "__thread",     "register",   "__inline",     "__inline__",
                          "__host__",     "__restrict", "__restrict__", "__forceinline__",
                          "__noinline__", "constinit",  "__extension__"});
}

size_t after_angles(std::span<const CodeToken> tokens, size_t open) {
  // Longer than any list of arguments, and short enough that unclosed ones cost little.
  constexpr size_t longest = 2000;
  long brackets = 0;
  size_t angles = 0;
  for (size_t at = open; at < std::min(tokens.size(), open + longest) && tokens[at] != ";"; ++at) {
    if ((brackets += tokens[at].nesting) < 0) break;
    if (brackets == 0 && tokens[at] == "<") ++angles;
    if (brackets == 0 && tokens[at] == ">" && --angles == 0) return at + 1;
  }
  return open + 1;
}

std::vector<Piece> outline(const FileTokens &file, const Vocabulary &words) {
  return Outliner(file.tokens, file.later_branches, words, 0, false).read_from(0);
}

} // namespace ga
