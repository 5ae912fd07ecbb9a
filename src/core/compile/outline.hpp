// Splits CUDA C++ into its declarations, and tells what each one declares. It knows no types, so
// what it cannot read it calls unknown, and leaves to the compiler.
#pragma once

#include "core/compile/code_tokens.hpp"

#include <span>

namespace ga {

/// A declaration in a namespace or a class. Positions count tokens.
struct Piece {
  enum class Kind {
    unknown,
    function,
    variable,
    type, ///< A class, an enumeration, or another name for something.
    using_directive
  };

  Kind kind = Kind::unknown;
  size_t start = 0;
  size_t end = 0;
  size_t name = 0;   ///< Of a function.
  size_t params = 0; ///< A function's opening parenthesis.
  /// Where a function's body or member initialisers begin, or host variables after the definition
  /// of their type. Else it is `end`.
  size_t body = 0;
  size_t key = 0;                         ///< A class's word struct, or its like.
  std::pair<size_t, size_t> attributes{}; ///< The tokens of those that follow a class's body.
  std::vector<std::string_view> names{};  ///< All that it may declare.
  std::vector<Piece> members{};

  bool is_marked = false;   ///< As device code.
  bool is_constant = false; ///< A const variable, or anything constexpr.
  bool is_static = false;
  bool is_virtual = false;
  bool is_operator = false;
  bool is_special = false;   ///< A constructor, destructor or conversion.
  bool is_defaulted = false; ///< Or deleted.
  bool is_qualified = false;
  bool is_specialization = false;
  bool is_instantiation = false;
  bool is_macro_call = false;
};

/// What the words of a unit mean, as far as an outline depends on it.
class Vocabulary {
public:
  explicit Vocabulary(const Unit &unit);

  const MacroTable &macros() const { return macros_; }
  /// Whether it is __global__, __device__ or their kin, or a macro that may stand for one.
  bool marks_device(std::string_view word) const;
  bool may_be_constant(std::string_view word) const { return constant_.contains(word); }
  bool may_be_virtual(std::string_view word) const { return virtual_.contains(word); }
  bool may_be_attribute(std::string_view word) const { return attribute_.contains(word); }
  /// Whether it is a macro that opens a namespace or holds a pragma, and so is no declaration.
  bool stands_alone(std::string_view word) const { return alone_.contains(word); }

private:
  MacroTable macros_;
  std::set<std::string_view> device_;
  std::set<std::string_view> constant_;
  std::set<std::string_view> virtual_;
  std::set<std::string_view> attribute_;
  std::set<std::string_view> alone_;
};

bool is_built_in_type(std::string_view word);
/// Of the language or of the compiler, as far as they occur in declarations.
bool is_keyword(std::string_view word);

/// The position after the > that closes the < at `open`, or after `open` if there is none.
size_t after_angles(std::span<const CodeToken> tokens, size_t open);

/// The braces of namespaces and of extern "C" belong to no piece.
std::vector<Piece> outline(const FileTokens &file, const Vocabulary &words);

} // namespace ga
