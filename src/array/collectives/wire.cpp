#include "array/collectives/wire.hpp"

#include "array/run/assign.hpp"
#include "array/run/elementwise.hpp"

#include <bit>
#include <limits>

namespace ga::collectives {

using namespace array;

namespace {

int64_t sign_bit(const Element &type) {
  return static_cast<int64_t>(uint64_t{1} << (8 * type.size - 1));
}

int64_t infinity_bits(const Element &real) {
  return real.size == sizeof(float)
             ? std::bit_cast<int32_t>(std::numeric_limits<float>::infinity())
             : std::bit_cast<int64_t>(std::numeric_limits<double>::infinity());
}

/// Turns elements into keys, and keys into elements, since flipping bits undoes itself. With a
/// `nan_key`, every NaN gets that one.
void flip(Array target, Array source, std::optional<int64_t> nan_key) {
  const Element type = source.type;
  const Element bits = bits_of_size(type.size);
  auto &flipping = ready_made<Elementwise>(target.context(), {bits.typecode}, [&] {
    Expression expression;
    expression.variables.arrays = {output("key", bits), input("x", bits)};
    for (const char *name : {"magnitude", "greatest", "nan_key", "low_flips", "high_flips"})
      expression.variables.scalars.push_back(input(name, bits));
    expression.statements =
        "key = (x & magnitude) > greatest ? nan_key : x ^ (x > magnitude ? high_flips : low_flips)";
    return std::make_unique<Elementwise>(target.context(), std::move(expression));
  });
  const bool is_real = type.kind == Kind::real;
  const int64_t sign = sign_bit(type);
  target.type = source.type = bits;
  flipping.run({target, source}, {~sign, is_real && nan_key ? infinity_bits(type) : ~sign,
                                  nan_key.value_or(0), is_real ? 0 : sign, is_real ? ~sign : sign});
}

} // namespace

void Wire::pack(const Array &sent, const Array &source, int opcode) const {
  if (!has_keys) return assign(sent, source);
  const bool is_cast = source.type.typecode != element.typecode;
  if (is_cast) assign(sent, source);
  // The greatest key and the least both turn back into a NaN.
  flip(sent, is_cast ? sent : source, opcode == GA_MAX ? ~sign_bit(element) : sign_bit(element));
}

void Wire::unpack(const Array &received) const {
  if (has_keys) flip(received, received, std::nullopt);
}

Wire wire_for(const Engine &engine, const Operation &operation, const Element &type) {
  if (!operation.combines()) return {type, element_of(GA_UBYTE)};
  const bool compares = operation.opcode == GA_MAX || operation.opcode == GA_MIN;
  if (compares &&
      (type.kind == Kind::real || (type.kind == Kind::unsigned_integer && type.size > 2)))
    return {computed_as(type), element_of(type.size == 8 ? GA_LONG : GA_INT), true};
  if (engine.combines(type.typecode)) return {type, type};
  if (type.kind == Kind::complex && type.size <= 16 && operation.opcode == GA_SUM)
    return {type, element_of(type.size == 8 ? GA_FLOAT : GA_DOUBLE)};
  if (type.kind == Kind::complex || type.kind == Kind::other || type.size > 2)
    fail(GA_INVALID_ERROR, "{}: there is no {} of {}", operation.name(), operation.operator_name(),
         type.name);
  const Element wider = element_of(type.is_half() ? GA_FLOAT : GA_INT);
  return {wider, wider};
}

} // namespace ga::collectives
