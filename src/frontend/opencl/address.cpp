#include "frontend/opencl/address.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

/// The sum, in units of `unit` bytes. Only global memory is too large for an int.
Expr index_of(const Address &address, int64_t unit) {
  const Scalar type = Scalar::sint(address.type.space == Space::global ? 64 : 32);
  const auto &terms = address.terms;
  if (terms.size() == 1 && terms[0].stride == unit && address.offset == 0 &&
      (type.bits == 64 || terms[0].index.type == type))
    return terms[0].index;
  const auto number = [&](int64_t value) {
    return literal(value == static_cast<int32_t>(value) ? Scalar::sint(32) : type,
                   static_cast<uint64_t>(value));
  };
  std::optional<Expr> sum;
  for (const Address::Term &term : terms) {
    Expr product = convert(term.index, type);
    if (term.stride != unit) product = infix(product, "*", number(term.stride / unit), type);
    sum = sum ? infix(*sum, "+", product, type) : product;
  }
  const int64_t rest = address.offset / unit;
  if (!sum) return number(rest);
  return rest == 0 ? *sum : infix(*sum, rest < 0 ? "-" : "+", number(std::abs(rest)), type);
}

Expr cast_pointer(const std::string &type, const Expr &pointer) {
  return {fmt::format("({}){}", type, pointer.within(Rank::unary)), {}, Rank::unary};
}

Expr tag_of(Space space) {
  constexpr const char *tags[] = {"", "GA_TAG_LOCAL", "GA_TAG_PRIVATE", "GA_TAG_CONSTANT"};
  return {tags[static_cast<size_t>(space)], Scalar::uint(64)};
}

/// The address as whatever pointer needs the fewest casts.
std::pair<Expr, PointerType> simplest(const Address &address) {
  Expr base{address.base};
  PointerType type = address.type;
  const bool is_base = address.terms.empty() && address.offset == 0;
  if (base.text.empty()) {
    type.element = Scalar::sint(8);
    base = cast_pointer(type.text(), {"0"});
  }
  if (is_base) return {base, type};
  if (!type.element || !address.is_multiple_of(type.element->size())) {
    type.element = Scalar::sint(8);
    base = cast_pointer(type.text(), base);
  }
  return {infix(base, "+", index_of(address, type.element->size()), {}), type};
}

} // namespace

std::string_view qualifier_of(Space space) {
  constexpr std::string_view qualifiers[] = {"__global ", "__local ", "", "__constant "};
  return qualifiers[static_cast<size_t>(space)];
}

std::string PointerType::text() const {
  return fmt::format("{}{}{} *", qualifier_of(space), is_const ? "const " : "",
                     element ? element->name() : "void");
}

Address Address::plus(int64_t bytes) const {
  Address moved = *this;
  moved.offset = static_cast<int64_t>(static_cast<uint64_t>(offset) + static_cast<uint64_t>(bytes));
  return moved;
}

Address Address::plus(const Expr &index, int64_t stride) const {
  Address moved = *this;
  if (stride != 0) moved.terms.push_back({index, stride});
  return moved;
}

bool Address::is_multiple_of(size_t bytes) const {
  const auto unit = static_cast<int64_t>(bytes);
  return offset % unit == 0 &&
         std::ranges::all_of(terms, [&](const Term &term) { return term.stride % unit == 0; });
}

Expr Address::as(const PointerType &wanted) const {
  if (base.empty() && terms.empty() && offset == 0) return cast_pointer(wanted.text(), {"0"});
  if (wanted.space != type.space) return pointer_of(as_integer(), wanted);
  const auto [pointer, found] = simplest(*this);
  const bool fits =
      found.element && found.element == wanted.element && (wanted.is_const || !found.is_const);
  return fits ? pointer : cast_pointer(wanted.text(), pointer);
}

Expr Address::as_integer() const {
  if (base.empty() && terms.empty())
    return literal(Scalar::uint(64), static_cast<uint64_t>(offset));
  const Expr bits = convert(simplest(*this).first, Scalar::uint(64));
  return type.space == Space::global ? bits
                                     : call("ga_tagged", {bits, tag_of(type.space)}, bits.type);
}

std::vector<Address> Address::in_each_space() const {
  if (type.tagged.empty()) return {*this};
  std::vector<Address> all;
  for (const Space space : type.tagged) {
    Address &one = all.emplace_back(*this);
    one.type = {space, type.element};
    if (space != Space::global && !base.empty())
      one.base = pointer_of(Address{base, type}.as_integer(), one.type).within(Rank::atom);
  }
  return all;
}

Expr Address::is_in(Space space) const {
  return call("ga_has_tag", {Address{base, type}.as_integer(), tag_of(space)}, Scalar::boolean());
}

Expr pointer_of(const Expr &bits, const PointerType &type) {
  return cast_pointer(type.text(), type.space == Space::global
                                       ? bits
                                       : infix(bits, "-", tag_of(type.space), Scalar::uint(64)));
}

Expr lvalue(const Address &address, const Access &access, Typedefs &typedefs) {
  const PointerType &own = address.type;
  const size_t size = access.type.size() * access.width;
  const bool is_aligned = access.align >= size;
  const bool is_indexed = !address.base.empty() && address.is_multiple_of(size);
  const auto element = [&](const std::string &array, Scalar type) {
    return Expr{fmt::format("{}[{}]", array, index_of(address, static_cast<int64_t>(size)).text),
                type};
  };
  if (is_indexed && is_aligned && own.is_typed && own.element && access.width == 1 &&
      own.element->is_like(access.type) && !access.is_volatile &&
      !(own.is_const && access.is_store))
    return element(address.base, *own.element);

  const std::string plain = access.type.name(access.width);
  const std::string name = (is_aligned ? "any_" : "unaligned_") + plain;
  typedefs.insert(fmt::format("typedef {} __attribute__((may_alias{})) {};", plain,
                              is_aligned ? "" : ", aligned(1)", name));
  const std::string pointer =
      fmt::format("{}{}{} *", qualifier_of(own.space), access.is_volatile ? "volatile " : "", name);
  if (is_indexed) return element(fmt::format("(({}){})", pointer, address.base), access.type);
  return {"*" + cast_pointer(pointer, simplest(address).first).text, access.type, Rank::unary};
}

} // namespace ga::frontend::opencl
