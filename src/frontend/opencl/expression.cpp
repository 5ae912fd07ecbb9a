#include "frontend/opencl/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace ga::frontend::opencl {
namespace {

uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

int64_t sign_extended(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

Rank rank_of_number(const std::string &text) { return text[0] == '-' ? Rank::unary : Rank::atom; }

template <class Real>
Expr real_literal(Real value, Scalar type, uint64_t bits) {
  const bool is_float = type.bits == 32;
  if (!std::isfinite(value))
    return {fmt::format("as_{}({:#x}{})", type.name(), bits, is_float ? "u" : "UL"), type};
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return {text + (is_float ? "f" : ""), type, rank_of_number(text)};
}

Expr cast(const Expr &value, Scalar type) {
  const bool are_integers = value.type.is_integer() && type.is_integer();
  // Of two casts that differ only in sign, the second is enough.
  const bool is_recast = are_integers && value.type.size() == type.size() && !value.related.empty();
  const std::string inner = is_recast ? value.related : value.within(Rank::unary);
  return {
      fmt::format("({}){}", type.name(), inner), type, Rank::unary, {}, are_integers ? inner : ""};
}

Rank rank_of_symbol(std::string_view symbol) {
  if (symbol == "*" || symbol == "/" || symbol == "%") return Rank::product;
  if (symbol == "+" || symbol == "-") return Rank::sum;
  if (symbol == "<<" || symbol == ">>") return Rank::shift;
  if (symbol == "&" || symbol == "|" || symbol == "^") return Rank::bitwise;
  return symbol == "&&" || symbol == "||" ? Rank::logical : Rank::comparison;
}

} // namespace

unsigned Scalar::size() const { return std::bit_ceil(std::max(bits, 8U)) / 8; }

std::string Scalar::name(size_t width) const {
  constexpr const char *integers[] = {"char", "short", "int", "long"};
  std::string text = kind == Kind::uint ? "u" : "";
  text += kind == Kind::boolean ? "bool"
          : kind == Kind::real  ? (bits == 32 ? "float" : "double")
                                : integers[std::countr_zero(size())];
  return width == 1 ? text : text + std::to_string(width);
}

Expr literal(Scalar type, uint64_t bits) {
  bits &= low_bits(type.bits);
  if (type == Scalar::real(32))
    return real_literal(std::bit_cast<float>(static_cast<uint32_t>(bits)), type, bits);
  if (type == Scalar::real(64)) return real_literal(std::bit_cast<double>(bits), type, bits);
  if (type == Scalar::boolean()) return {bits ? "true" : "false", type, Rank::atom, bits};
  const bool is_long = type.size() == 8;
  if (type.kind == Scalar::Kind::uint) {
    const char *suffix = is_long ? "UL" : type.size() == 4 ? "u" : "";
    return {(bits > 0xffff ? fmt::format("{:#x}", bits) : std::to_string(bits)) + suffix, type,
            Rank::atom, bits};
  }
  // The digits of these alone would have a wider type.
  if (type.bits == 32 && bits == uint64_t{1} << 31) return {"INT_MIN", type, Rank::atom, bits};
  if (type.bits == 64 && bits == uint64_t{1} << 63) return {"LONG_MIN", type, Rank::atom, bits};
  const std::string text = std::to_string(sign_extended(bits, type.bits)) + (is_long ? "L" : "");
  return {text, type, rank_of_number(text), bits};
}

Expr convert(const Expr &value, Scalar type) {
  if (value.type == type) return value;
  if (value.bits && type.kind != Scalar::Kind::real)
    return literal(type, value.type.kind == Scalar::Kind::sint
                             ? static_cast<uint64_t>(sign_extended(*value.bits, value.type.bits))
                             : *value.bits);
  if (type == Scalar::boolean()) {
    const Expr one = literal(value.type, 1);
    return infix(infix(value, "&", one, value.type), "!=", literal(value.type, 0), type);
  }
  if (!type.is_odd()) return cast(value, type);
  const Scalar whole = Scalar::uint(std::max(32U, 8 * type.size()));
  if (type.kind == Scalar::Kind::uint)
    return cast(infix(convert(value, whole), "&", literal(whole, low_bits(type.bits)), whole),
                type);
  const Expr spare = literal(Scalar::sint(32), whole.bits - type.bits);
  const Expr raised = as_signed(infix(convert(value, whole), "<<", spare, whole));
  return cast(infix(raised, ">>", spare, raised.type), type);
}

Expr as_signed(const Expr &value) {
  if (value.type == Scalar::boolean()) return prefix("-", convert(value, Scalar::sint(32)));
  return convert(value, Scalar::sint(value.type.bits));
}

Expr as_unsigned(const Expr &value) {
  return value.type == Scalar::boolean() ? value : convert(value, Scalar::uint(value.type.bits));
}

Expr reinterpret(const Expr &value, Scalar type) {
  if (value.type.is_like(type)) return convert(value, type);
  if (value.bits) return literal(type, *value.bits);
  return call("as_" + type.name(), {value}, type);
}

Expr prefix(std::string_view symbol, const Expr &value) {
  // Two minus signs would be a decrement.
  const Rank loosest = value.text[0] == '-' ? Rank::atom : Rank::unary;
  return {std::string(symbol) + value.within(loosest), value.type, Rank::unary};
}

Expr infix(const Expr &left, std::string_view symbol, const Expr &right, Scalar result) {
  const Rank rank = rank_of_symbol(symbol);
  // Beyond sums and products, few readers know C's order, and compilers warn of relying on it.
  const Rank loosest = rank == Rank::product      ? Rank::unary
                       : rank == Rank::sum        ? Rank::product
                       : rank == Rank::comparison ? Rank::sum
                       : rank == Rank::logical    ? Rank::comparison
                                                  : Rank::unary;
  return {fmt::format("{} {} {}", left.within(rank <= Rank::sum ? rank : loosest), symbol,
                      right.within(loosest)),
          result, rank};
}

Expr negation(const Expr &condition) {
  if (!condition.related.empty())
    return {condition.related, condition.type, condition.rank, {}, condition.text};
  if (condition.rank == Rank::unary && condition.text.starts_with("!("))
    return {condition.text.substr(2, condition.text.size() - 3), condition.type, Rank::choice};
  return prefix("!", condition);
}

Expr choice(const Expr &condition, const Expr &yes, const Expr &no) {
  const Scalar type = yes.bits ? no.type : yes.type;
  return {fmt::format("{} ? {} : {}", condition.within(Rank::comparison),
                      convert(yes, type).within(Rank::sum), convert(no, type).within(Rank::sum)),
          type, Rank::choice};
}

Expr call(std::string_view function, std::span<const Expr> arguments, Scalar result) {
  std::string list;
  for (const Expr &argument : arguments) list += (list.empty() ? "" : ", ") + argument.text;
  return {fmt::format("{}({})", function, list), result};
}

Expr vector_of(std::span<const Expr> lanes, Scalar element) {
  std::vector<Expr> converted;
  for (const Expr &lane : lanes) converted.push_back(convert(lane, element));
  // Overloads and as_TYPE go by C's type, which for a narrow value may be int.
  if (lanes.size() == 1) return element.size() < 4 ? cast(converted[0], element) : converted[0];
  Expr whole = call("(" + element.name(lanes.size()) + ")", converted, element);
  whole.rank = Rank::unary;
  return whole;
}

std::string string_literal(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\n')
      text += "\\n";
    else if (byte < ' ' || byte > '~')
      text += fmt::format("\\{:03o}", byte);
    else
      (text += c == '"' || c == '\\' || c == '?' ? "\\" : "") += c;
  }
  return text + '"';
}

std::string comment_text(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](unsigned char c) { return c < ' ' || c > '~' || c == '\\' || c == '?'; }, '_');
  return safe;
}

} // namespace ga::frontend::opencl
