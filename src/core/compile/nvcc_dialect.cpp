#include "core/compile/nvcc_dialect.hpp"

#include <algorithm>
#include <string>

namespace ga {
namespace {

/// As in `const float half = one / 2;`, which nvcc folds, and NVRTC only if it is constexpr.
bool is_arithmetic_constant(const Piece &piece, std::span<const CodeToken> all) {
  const auto tokens = all.subspan(piece.start, piece.end - piece.start);
  if (piece.kind != Piece::Kind::variable || !piece.is_constant || piece.is_marked) return false;
  const auto equals = std::ranges::find(tokens, "=", &Token::text);
  const auto is_plain = [](const Token &token) {
    return is_identifier(token.text) && !is_one_of(token.text, {"constexpr", "extern", "template"});
  };
  const auto is_call = [](const Token &name, const Token &next) {
    return next == "{" || (is_identifier(name.text) && next == "(");
  };
  return equals != tokens.end() && std::all_of(tokens.begin(), equals, is_plain) &&
         std::ranges::find(tokens.begin(), equals, "const", &Token::text) != equals &&
         std::adjacent_find(equals, tokens.end(), is_call) == tokens.end();
}

/// In a real library std::sqrt and ::sqrt are one function. libcu++'s is another, and conflicts
/// with NVRTC's own if a using-declaration brings it beside that.
bool uses_math_function(const Piece &piece, std::span<const CodeToken> all) {
  const auto tokens = all.subspan(piece.start, piece.end - piece.start);
  if (tokens.size() != 6 || tokens[0] != "using" || tokens[1] != "std") return false;
  constexpr std::string_view functions =
      " abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2"
      " expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb isfinite isinf isnan ldexp "
      "lgamma"
      " llrint llround log log10 log1p log2 logb lrint lround modf nearbyint nextafter pow "
      "remainder"
      " remquo rint round scalbln scalbn signbit sin sinh sqrt tan tanh tgamma trunc ";
  return functions.find(' ' + std::string(tokens[4].text) + ' ') != std::string_view::npos;
}

/// NVRTC ignores an attribute that follows a class's body, though it be packed or aligned.
void move_attributes(const Piece &piece, std::span<const CodeToken> tokens, TextEdits &edits) {
  const auto [start, end] = piece.attributes;
  if (start == end ||
      std::find(tokens[start - 1].end(), tokens[end - 1].end(), '#') != tokens[end - 1].end())
    return;
  std::string moved = " ";
  for (size_t at = start; at < end; ++at) {
    if (tokens[at].text.find('\n') != std::string_view::npos) return;
    moved.append(tokens[at - 1].end() == tokens[at].begin() ? "" : " ").append(tokens[at].text);
  }
  for (size_t at = start; at < end; ++at) edits.blank(tokens[at].text);
  edits.insert(tokens[piece.key].end(), moved + ' ');
}

} // namespace

void adapt_declaration(const Piece &piece, std::span<const CodeToken> tokens, bool is_member,
                       TextEdits &edits) {
  if (!is_member && is_arithmetic_constant(piece, tokens))
    edits.insert(tokens[piece.start].begin(), "constexpr ");
  if (uses_math_function(piece, tokens)) edits.blank(tokens[piece.start + 1].text);
  if (piece.kind == Piece::Kind::type) move_attributes(piece, tokens, edits);
}

void adapt_words(TextEdits &edits) {
  std::string_view before;
  Lexer lexer(edits.original());
  while (const Token token = lexer.next()) {
    // The toolkit's headers must not see these defined, and the user's choose layouts by them.
    const bool is_compilers = is_one_of(token.text, {"__GNUC__", "__NVCC__"});
    const bool opens_std = before == "namespace" && token == "std" && Lexer(lexer).next() == ";";
    if ((is_compilers || opens_std) && !edits.is_blank(token.text))
      edits.insert(token.begin(), "__ga_");
    before = token.text;
  }
}

} // namespace ga
