// Expressions of OpenCL C, which know their type and where they need parentheses.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ga::frontend::opencl {

struct Scalar {
  enum class Kind : char { boolean, sint, uint, real };

  Kind kind = Kind::sint;
  unsigned bits = 32; ///< An odd width is kept in the next type of OpenCL's.

  static constexpr Scalar boolean() { return {Kind::boolean, 1}; }
  static constexpr Scalar sint(unsigned bits) { return {Kind::sint, bits}; }
  static constexpr Scalar uint(unsigned bits) { return {Kind::uint, bits}; }
  static constexpr Scalar real(unsigned bits) { return {Kind::real, bits}; }

  bool operator==(const Scalar &) const = default;
  bool is_integer() const { return kind == Kind::sint || kind == Kind::uint; }
  bool is_odd() const { return is_integer() && bits != 8 * size(); }
  /// Whether C lets one be read through a pointer to the other.
  bool is_like(Scalar other) const {
    return bits == other.bits && (kind == other.kind || (is_integer() && other.is_integer()));
  }
  unsigned size() const;
  std::string name(size_t width = 1) const;
};

/// C's precedence, with the tightest first.
enum class Rank : char { atom, unary, product, sum, shift, comparison, bitwise, logical, choice };

/// The value is always in the range of `type`, even where C has promoted it to int.
struct Expr {
  std::string text;
  Scalar type{};
  Rank rank = Rank::atom;
  std::optional<uint64_t> bits{}; ///< Of an integer that is a constant.
  /// Of a cast between integers, the operand. Of a comparison of them, the opposite one.
  std::string related{};

  /// The text, fit to be an operand where nothing looser than `loosest` may stand.
  std::string within(Rank loosest) const { return rank > loosest ? "(" + text + ")" : text; }
};

/// The constant that has these bits.
Expr literal(Scalar type, uint64_t bits);
/// C's cast, with integers cut to the width of `type`.
Expr convert(const Expr &value, Scalar type);
Expr as_signed(const Expr &value);
Expr as_unsigned(const Expr &value);
/// The same bits as another type of the same size.
Expr reinterpret(const Expr &value, Scalar type);

Expr prefix(std::string_view symbol, const Expr &value);
Expr infix(const Expr &left, std::string_view symbol, const Expr &right, Scalar result);
Expr negation(const Expr &condition);
Expr choice(const Expr &condition, const Expr &yes, const Expr &no);
Expr call(std::string_view function, std::span<const Expr> arguments, Scalar result);
inline Expr call(std::string_view function, std::initializer_list<Expr> arguments, Scalar result) {
  return call(function, std::span(arguments), result);
}

/// One value of a vector type, or the only lane itself.
Expr vector_of(std::span<const Expr> lanes, Scalar element);

/// A literal that holds these bytes, whatever they are.
std::string string_literal(std::string_view bytes);
/// Text that is safe on one line of a comment.
std::string comment_text(std::string_view text);

} // namespace ga::frontend::opencl
