#include "core/compile/host_code.hpp"

#include "core/compile/declarations.hpp"
#include "core/compile/needs.hpp"
#include "core/compile/nvcc_dialect.hpp"

#include <gpuarray/backend.h>

#include <algorithm>

namespace ga {
namespace {

using CodeSpan = std::span<const CodeToken>;

std::string host_mark() { return " [[deprecated(\"" GA_HOST_FUNCTION "\")]]"; }

/// With this option, what has no mark is device code.
bool marks_all(const Source &source) {
  return std::ranges::any_of(source.options, [](const std::string &option) {
    return option == "-default-device" || option == "--device-as-default-execution-space";
  });
}

/// Whether a function with no mark does what only device code can, so that the mark was forgotten.
bool lacks_its_mark(const Piece &piece, CodeSpan tokens, const Vocabulary &words) {
  if (piece.kind != Piece::Kind::function || piece.is_macro_call) return false;
  bool is_device_code = false;
  for (size_t at = piece.start; at + 1 < piece.end; ++at) {
    const bool is_index = is_one_of(tokens[at].text, {"threadIdx", "blockIdx"});
    // The first is in a lambda, and the second a variable of that name.
    const bool is_shared = tokens[at] == "__shared__";
    if (words.marks_device(tokens[at].text) ? !is_shared : is_index && tokens[at + 1] != ".")
      return false;
    is_device_code |= (is_index || is_shared || tokens[at] == "__syncthreads") &&
                      tokens[at].is_conditional == tokens[piece.start].is_conditional;
  }
  return is_device_code;
}

/// NVRTC's pow(float, int) is not that of C++'s headers, and only the form without host code has
/// the latter. The compiler's own headers are the only ones that a unit names in angle brackets.
bool may_call_cpp_pow(const Unit &unit) {
  const auto has = [&](std::string_view part) {
    return std::ranges::any_of(unit.files, [&](const UnitFile &file) {
      return file.is_users && file.text.find(part) != std::string::npos;
    });
  };
  return (has("include <math.h>") || has("include <cmath>")) && (has("pow(") || has("pow ("));
}

class Cutter {
public:
  Cutter(std::string_view text, const OutlinedFile &file, const Needs &needs,
         const Vocabulary &words)
      : edits_(text), file_(file), tokens_(file.text.tokens), needs_(needs), words_(words) {}

  std::string run() {
    for (const Piece &piece : file_.pieces) cut(piece, false);
    adapt_words(edits_);
    return edits_.result();
  }

private:
  void cut(const Piece &piece, bool is_member) {
    const Share share = needs_.share_of(piece);
    const char *start = tokens_[piece.start].begin();
    if (share != Share::all && !is_member && lacks_its_mark(piece, tokens_, words_))
      edits_.insert(start, "static_assert(false, \"this function is device code, and is marked "
                           "neither __global__ nor __device__\");");
    if (share == Share::nothing) {
      // Each is an error inside a function: the compiler proves that no statement was taken out.
      edits_.insert(start, is_member ? "friend struct __ga_host;" : "namespace{}");
      if (piece.kind == Piece::Kind::variable && !piece.is_constant) keep_names_taken(piece);
      blank(piece.start, piece.end);
      return;
    }
    if (share == Share::head) cut_body(piece);
    if (piece.kind != Piece::Kind::unknown)
      for (const Piece &member : piece.members) cut(member, true);
    adapt_declaration(piece, tokens_, is_member, edits_);
  }

  /// A function takes a host variable's name, lest a kernel read an outer name that it hides.
  void keep_names_taken(const Piece &piece) {
    for (size_t at = piece.start + 1; at + 1 < piece.end && tokens_[at] != "="; ++at) {
      const std::string_view name = tokens_[at].text;
      const bool is_declarator = is_one_of(tokens_[at + 1].text, {"=", "[", ";"}) &&
                                 tokens_[at - 1] != ":" && !words_.macros().find(name);
      if (is_declarator && needs_.may_be_hidden(name) && std::ranges::count(piece.names, name) != 0)
        edits_.insert(tokens_[at].begin(),
                      "static void " + std::string(name) + host_mark() + "();");
    }
  }

  void cut_body(const Piece &piece) {
    const CodeSpan head = tokens_.subspan(piece.start, piece.body - piece.start);
    const bool takes_attribute = !(piece.is_operator && piece.is_special) &&
                                 std::ranges::find(head, "friend", &Token::text) == head.end();
    if (piece.kind == Piece::Kind::function && takes_attribute)
      edits_.insert(tokens_[piece.params].begin(), host_mark());
    if (piece.kind == Piece::Kind::type)
      for (size_t at = piece.start; at < piece.body && tokens_[at] != "{"; ++at)
        if (is_one_of(tokens_[at].text, {"static", "extern", "volatile"})) blank(at, at + 1);
    if (piece.body == piece.end) return;
    edits_.insert(tokens_[piece.body].begin(), ";");
    blank(piece.body, piece.end);
  }

  /// Directives stay, since macros and packing outlast a function, but for those that need it.
  void blank(size_t start, size_t end) {
    for (size_t at = start; at < end; ++at) edits_.blank(tokens_[at].text);
    for (const auto &directive : file_.directives_at(start + 1, end - 1)) {
      Lexer lexer(directive.text);
      const Token name = lexer.next();
      const bool is_for_statement = is_one_of(lexer.next().text, {"omp", "acc", "unroll", "GCC"});
      if (name == "include" ? directive.header == 0 || needs_.uses_fragment(directive.header)
                            : is_for_statement)
        for (Lexer parts(directive.text); const Token part = parts.next();) edits_.blank(part.text);
    }
  }

  TextEdits edits_;
  const OutlinedFile &file_;
  CodeSpan tokens_;
  const Needs &needs_;
  const Vocabulary &words_;
};

std::string directives_of(std::string_view text, const OutlinedFile &file) {
  TextEdits edits(text);
  for (const Token &token : file.text.tokens) edits.blank(token.text);
  adapt_words(edits);
  return edits.result();
}

/// Whether a kernel or other device code outside a class has this name.
bool marks_name(const std::vector<OutlinedFile> &files, std::string_view name) {
  return std::ranges::any_of(files, [&](const OutlinedFile &file) {
    return std::ranges::any_of(file.pieces, [&](const Piece &piece) {
      return piece.is_marked && std::ranges::count(piece.names, name) != 0;
    });
  });
}

/// Finds `name<arguments><<<` where the arguments mean the same outside the launching function.
class LaunchFinder {
public:
  LaunchFinder(const Unit &unit, const std::vector<OutlinedFile> &files, const Vocabulary &words)
      : words_(words) {
    for (const UnitFile &file : unit.files)
      for (const Declaration &found : find_kernel_declarations(file.text))
        if (found.is_template)
          templates_[found.name.substr(found.name.rfind(':') + 1)] = found.name;
    for (const OutlinedFile &file : files)
      for (const Piece &piece : file.pieces)
        if (piece.kind == Piece::Kind::type || piece.is_constant || piece.is_marked)
          globals_.insert(piece.names.begin(), piece.names.end());
    for (const OutlinedFile &file : files) search(file.text.tokens);
  }

  std::vector<std::string> instances;

private:
  void search(CodeSpan tokens) {
    for (size_t at = 0; at + 1 < tokens.size(); ++at) {
      const auto kernel = templates_.find(tokens[at].text);
      if (kernel == templates_.end() || tokens[at + 1] != "<") continue;
      const size_t end = after_angles(tokens, at + 1);
      if (end + 1 >= tokens.size() || tokens[end - 1] != ">" || tokens[end] != "<") continue;
      const CodeSpan arguments = tokens.subspan(at + 1, end - at - 1);
      if (!std::ranges::all_of(arguments,
                               [&](const Token &token) { return is_global(token.text); }))
        continue;
      std::string instance = kernel->second;
      for (const Token &token : arguments) {
        const bool needs_space = is_name_character(instance.back()) && is_identifier(token.text);
        instance.append(needs_space ? " " : "").append(token.text).append(token == "," ? " " : "");
      }
      if (std::ranges::find(instances, instance) == instances.end()) instances.push_back(instance);
    }
  }

  bool is_global(std::string_view word) const {
    if (!is_identifier(word)) return word.find_first_of("\"'") == std::string_view::npos;
    return is_keyword(word) || globals_.contains(word) || words_.macros().find(word) ||
           is_one_of(word, {"true", "false", "size_t", "half", "__half", "__nv_bfloat16"});
  }

  const Vocabulary &words_;
  std::map<std::string, std::string, std::less<>> templates_;
  std::set<std::string_view> globals_;
};

} // namespace

DeviceCode without_host_code(const Source &source, const Unit &unit) {
  const Vocabulary words(unit);
  const std::vector<OutlinedFile> files = outline_files(unit, words);
  DeviceCode code{{}, LaunchFinder(unit, files, words).instances};
  std::vector<std::string> named = source.instances;
  named.insert(named.end(), code.launched.begin(), code.launched.end());
  const Needs needs(files, words, named, marks_all(source));
  for (size_t index = 0; index < files.size(); ++index) {
    const UnitFile &file = unit.files[index];
    std::string text = file.text;
    if (file.is_users && files[index].is_fragment && !needs.uses_fragment(index))
      text = directives_of(file.text, files[index]);
    else if (file.is_users)
      text = Cutter(file.text, files[index], needs, words).run();
    code.unit.files.push_back({file.name, std::move(text), file.is_users});
  }
  // With nvcc these come with every file, or with the host's headers. They take a second to parse.
  if (needs.uses("std"))
    for (const char *header : {"algorithm", "cmath", "cstdlib", "limits", "type_traits", "utility"})
      code.unit.files[0].text.insert(0, "#include <" + std::string(header) + ">\n");
  // The backend has one with C++'s overloads. A kernel of that name must keep it.
  if (needs.uses("pow") && !marks_name(files, "pow") && !words.macros().find("pow"))
    code.unit.files[0].text.insert(0, "#define pow __ga_pow\n");
  return code;
}

bool has_plain_host_code(const Source &source, const Unit &unit) {
  if (marks_all(source)) return false;
  if (unit.includes_host_code || may_call_cpp_pow(unit)) return true;
  const std::string &text = unit.files[0].original;
  if (text.find("main") == text.npos && text.find("<<<") == text.npos) return false;
  const Vocabulary words(unit);
  const FileTokens file(unit.files[0], words.macros());
  return std::ranges::any_of(outline(file, words), [&](const Piece &piece) {
    return piece.kind == Piece::Kind::function && !piece.is_marked && !piece.is_macro_call &&
           !file.tokens[piece.start].is_conditional;
  });
}

} // namespace ga
