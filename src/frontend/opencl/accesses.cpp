// Loads, stores, copies and atomics.
#include "frontend/opencl/body.hpp"
#include "frontend/opencl/folding.hpp"

#include <algorithm>
#include <bit>

namespace ga::frontend::opencl {
namespace {

/// A longer copy becomes a loop.
constexpr int64_t most_unrolled_pieces = 8;

size_t align_at(size_t align, size_t offset) {
  return offset == 0 ? align : std::min(align, size_t{1} << std::countr_zero(offset));
}

size_t argument_align(Value call, unsigned index) {
  LLVMAttributeRef known = LLVM(GetCallSiteEnumAttribute)(call, index + 1, attribute_kind("align"));
  return known ? LLVM(GetEnumAttributeValue)(known) : 1;
}

using Places = std::vector<Address>;

/// What `value` gives for the one of its `places` that the address turns out to be.
template <class Function>
Expr by_space(const Address &address, const Places &places, Function value) {
  Expr chosen = value(places.back());
  for (size_t i = places.size() - 1; i-- > 0;)
    chosen = choice(address.is_in(places[i].type.space), value(places[i]), chosen);
  return chosen;
}

/// The same for an atomic on `type`. `value` gets the pointer, and the name of its space.
template <class Function>
Expr atomic_by_space(const Address &address, Scalar type, Function value) {
  if (type.bits < 32 || type.is_odd())
    throw Refusal(fmt::format("OpenCL has no atomics on {} bits", type.bits));
  Places places = address.in_each_space();
  std::erase_if(places, [](const Address &place) { return place.type.space > Space::local; });
  if (places.empty()) throw Refusal("atomics work only on global and on shared memory");
  return by_space(address, places, [&](const Address &place) {
    const Space space = place.type.space;
    return value(place.as({space, type}), space == Space::global ? "global" : "local");
  });
}

} // namespace

Expr Body::load_part(const Address &from, Access access) {
  if (!from.type.tagged.empty())
    return by_space(from, from.in_each_space(),
                    [&](const Address &place) { return load_part(place, access); });
  const Scalar type = access.type;
  if (type != Scalar::boolean() && !type.is_odd()) return lvalue(from, access, objects_.typedefs);
  const Scalar wide = Scalar::uint(type.bits <= 32 ? 32 : 64);
  access.type = Scalar::uint(8);
  Expr sum = convert(lvalue(from, access, objects_.typedefs), wide);
  for (unsigned bit = 8; bit < type.bits; bit += 8) {
    const Expr byte = convert(lvalue(from.plus(bit / 8), access, objects_.typedefs), access.type);
    sum = infix(sum, "|", infix(convert(byte, wide), "<<", literal(wide, bit), wide), wide);
  }
  return convert(sum, type.is_odd() ? Scalar::uint(type.bits) : type);
}

void Body::store_part(const Address &to, Access access, const Expr &value) {
  Places places = to.in_each_space();
  std::erase_if(places, [](const Address &place) { return place.type.space == Space::constant; });
  if (places.empty()) throw Refusal("a constant is written to");
  access.is_store = true;
  if (access.type != Scalar::boolean() && !access.type.is_odd()) {
    std::string text;
    for (const Address &one : places) {
      if (!text.empty()) text += " else ";
      if (&one != &places.back()) text += fmt::format("if ({}) ", to.is_in(one.type.space).text);
      const Expr place = lvalue(one, access, objects_.typedefs);
      text += fmt::format("{} = {};", place.text,
                          (value.bits ? convert(value, place.type) : value).text);
    }
    return say(std::move(text));
  }
  const Expr whole = convert(as_unsigned(value), Scalar::uint(value.type.bits <= 32 ? 32 : 64));
  access.type = Scalar::uint(8);
  for (unsigned bit = 0; bit < value.type.bits; bit += 8)
    store_part(to.plus(bit / 8), access,
               convert(infix(whole, ">>", literal(whole.type, bit), whole.type), access.type));
}

/// A thread's own arrays stay in registers only while they are used lane by lane.
bool Body::is_one_vector(Type type, const Address &address, size_t align) const {
  return is_vector(type) && element_of(type) && member_count(type) > 1 &&
         member_count(type) <= 16 && std::has_single_bit(member_count(type)) &&
         align >= layout_.size_of(type) && address.type.space != Space::thread;
}

Parts Body::load(Value instruction) {
  const Address from = address(operand(instruction, 0));
  const size_t align = LLVM(GetAlignment)(instruction);
  const bool is_volatile = has_effect(instruction);
  const std::vector<Part> pieces = layout_.parts_of(type_of(instruction));
  if (is_one_vector(type_of(instruction), from, align)) {
    const Access access{pieces[0].type, align, pieces.size(), false, is_volatile};
    return lanes_of(temporary(load_part(from, access), access.width), access.width);
  }
  Parts loaded;
  for (const Part &piece : pieces)
    loaded.push_back(load_part(from.plus(static_cast<int64_t>(piece.offset)),
                               {piece.type, align_at(align, piece.offset), 1, false, is_volatile}));
  return loaded;
}

void Body::store(Value instruction) {
  const Address to = address(operand(instruction, 1));
  Value stored = operand(instruction, 0);
  const Parts values = parts(stored);
  const size_t align = LLVM(GetAlignment)(instruction);
  const bool is_volatile = LLVM(GetVolatile)(instruction) ||
                           LLVM(GetOrdering)(instruction) != LLVMAtomicOrderingNotAtomic;
  const std::vector<Part> pieces = layout_.parts_of(type_of(stored));
  if (is_one_vector(type_of(stored), to, align))
    return store_part(to, {pieces[0].type, align, pieces.size(), true, is_volatile},
                      vector_of(values, pieces[0].type));
  for (size_t i = 0; i < pieces.size(); ++i)
    store_part(to.plus(static_cast<int64_t>(pieces[i].offset)),
               {pieces[i].type, align_at(align, pieces[i].offset), 1, true, is_volatile},
               values[i]);
}

void Body::copy_or_fill(Value instruction) {
  const std::string_view name = callee_name(instruction);
  const bool fills = name.starts_with("llvm.memset");
  const Address to = address(operand(instruction, 0));
  const Address from = fills ? Address{} : address(operand(instruction, 1));
  const auto size = integer_value(operand(instruction, 2));
  size_t unit = std::min<size_t>(argument_align(instruction, 0), 16);
  if (!fills) unit = std::min(unit, argument_align(instruction, 1));
  unit = size ? align_at(unit, static_cast<size_t>(*size)) : 1;
  const Access access{Scalar::uint(8 * std::min<unsigned>(unit, 4)), unit,
                      std::max<size_t>(unit / 4, 1), false,
                      integer_value(operand(instruction, 3)) != 0};
  const auto move = [&](const Address &target, const Address &source) {
    if (!fills) return store_part(target, access, load_part(source, access));
    const Scalar word = Scalar::uint(32);
    const Expr byte = convert(as_unsigned(number(operand(instruction, 1))), word);
    const Expr spread = byte.bits ? literal(word, *byte.bits * 0x01010101)
                                  : infix(byte, "*", literal(word, 0x01010101), word);
    store_part(target, access, vector_of(Parts(access.width, spread), access.type));
  };
  const auto stride = static_cast<int64_t>(unit);
  const bool may_overlap = name.starts_with("llvm.memmove");
  if (size && *size / stride <= most_unrolled_pieces && !may_overlap) {
    for (int64_t at = 0; at < *size; at += stride) move(to.plus(at), from.plus(at));
    return;
  }
  const Scalar type = Scalar::sint(64);
  const Expr count = size ? literal(type, static_cast<uint64_t>(*size / stride))
                          : convert(as_unsigned(number(operand(instruction, 2))), type);
  Expr index{objects_.names.fresh("i"), type};
  say(fmt::format("for (long {0} = 0; {0} < {1}; ++{0})", index.text, count.within(Rank::sum)));
  if (may_overlap)
    index = choice(infix(to.as_integer(), "<", from.as_integer(), Scalar::boolean()), index,
                   infix(infix(count, "-", literal(type, 1), type), "-", index, type));
  move(to.plus(index, stride), from.plus(index, stride));
  code_[node_].back().text.insert(0, "  ");
}

Expr Body::update(Value instruction) {
  using Row = std::pair<LLVMAtomicRMWBinOp, std::string_view>;
  constexpr Row rows[] = {{LLVMAtomicRMWBinOpXchg, "xchg"}, {LLVMAtomicRMWBinOpAdd, "add"},
                          {LLVMAtomicRMWBinOpSub, "sub"},   {LLVMAtomicRMWBinOpAnd, "and"},
                          {LLVMAtomicRMWBinOpOr, "or"},     {LLVMAtomicRMWBinOpXor, "xor"},
                          {LLVMAtomicRMWBinOpMax, "max"},   {LLVMAtomicRMWBinOpMin, "min"},
                          {LLVMAtomicRMWBinOpUMax, "max"},  {LLVMAtomicRMWBinOpUMin, "min"},
                          {LLVMAtomicRMWBinOpFAdd, "fadd"}, {LLVMAtomicRMWBinOpFSub, "fadd"}};
  const LLVMAtomicRMWBinOp kind = LLVM(GetAtomicRMWBinOp)(instruction);
  const Row *row = std::ranges::find(rows, kind, &Row::first);
  if (row == std::end(rows)) throw Refusal("OpenCL has no such atomic operation");
  const Address place = address(operand(instruction, 0));
  const Expr value = number(operand(instruction, 1));
  if (row->second == "fadd")
    return atomic_by_space(place, value.type, [&](const Expr &pointer, std::string_view space) {
      return call(fmt::format("ga_atomic_add_{}_{}", value.type.name(), space),
                  {pointer, kind == LLVMAtomicRMWBinOpFSub ? prefix("-", value) : value},
                  value.type);
    });
  const bool is_signed =
      kind == LLVMAtomicRMWBinOpMax || kind == LLVMAtomicRMWBinOpMin ||
      (kind < LLVMAtomicRMWBinOpMax && place.type.element == Scalar::sint(value.type.bits));
  const Scalar type = is_signed ? Scalar::sint(value.type.bits) : Scalar::uint(value.type.bits);
  const Expr old = atomic_by_space(place, type, [&](const Expr &pointer, std::string_view) {
    return call(fmt::format("{}_{}", type.bits == 64 ? "atom" : "atomic", row->second),
                {pointer, reinterpret(value, type)}, type);
  });
  return value.type.is_integer() ? old : reinterpret(old, value.type);
}

Parts Body::compare_and_swap(Value instruction) {
  const Expr expected = as_unsigned(number(operand(instruction, 1)));
  const Expr wanted = as_unsigned(number(operand(instruction, 2)));
  const Scalar type = expected.type;
  const auto swap = [&](const Expr &pointer, std::string_view) {
    return call(type.bits == 64 ? "atom_cmpxchg" : "atomic_cmpxchg", {pointer, expected, wanted},
                type);
  };
  const Expr old = temporary(atomic_by_space(address(operand(instruction, 0)), type, swap));
  return {old, infix(old, "==", expected, Scalar::boolean())};
}

} // namespace ga::frontend::opencl
