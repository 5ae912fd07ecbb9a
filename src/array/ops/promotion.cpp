#include "array/ops/promotion.hpp"

#include "core/error.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>
#include <array>
#include <optional>

namespace ga::array {
namespace {

struct NumberType {
  int typecode;
  std::string_view name;
  /// The least types that hold all its values, or -1. NumPy counts 64-bit integers as doubles.
  std::array<int, 4> above;
};

/// Every type comes before those that are above it, and the first that suits is chosen.
constexpr NumberType number_types[] = {
    {GA_BOOL, "bool", {GA_BYTE, GA_UBYTE, -1, -1}},
    {GA_BYTE, "int8", {GA_SHORT, GA_HALF, GA_BFLOAT16, -1}},
    {GA_UBYTE, "uint8", {GA_SHORT, GA_USHORT, GA_HALF, GA_BFLOAT16}},
    {GA_SHORT, "int16", {GA_INT, GA_FLOAT, -1, -1}},
    {GA_USHORT, "uint16", {GA_INT, GA_UINT, GA_FLOAT, -1}},
    {GA_INT, "int32", {GA_LONG, -1, -1, -1}},
    {GA_UINT, "uint32", {GA_LONG, GA_ULONG, -1, -1}},
    {GA_LONG, "int64", {GA_DOUBLE, -1, -1, -1}},
    {GA_ULONG, "uint64", {GA_DOUBLE, -1, -1, -1}},
    {GA_HALF, "float16", {GA_FLOAT, -1, -1, -1}},
    {GA_BFLOAT16, "bfloat16", {GA_FLOAT, -1, -1, -1}},
    {GA_FLOAT, "float32", {GA_DOUBLE, GA_CFLOAT, -1, -1}},
    {GA_DOUBLE, "float64", {GA_CDOUBLE, -1, -1, -1}},
    {GA_CFLOAT, "complex64", {GA_CDOUBLE, -1, -1, -1}},
    {GA_CDOUBLE, "complex128", {-1, -1, -1, -1}},
};

/// For each type code, a bit for every type that it casts to safely.
constexpr auto safe_casts = [] {
  std::array<unsigned, GA_NBASE> bits{};
  for (size_t row = std::size(number_types); row-- > 0;) {
    const NumberType &type = number_types[row];
    bits[type.typecode] = 1U << type.typecode;
    for (const int above : type.above)
      if (above >= 0) bits[type.typecode] |= bits[above];
  }
  return bits;
}();

unsigned holders_of(const Element &type) {
  check_number(type);
  return safe_casts[type.typecode];
}

Element first_of(unsigned holders) {
  return element_of(std::ranges::find_if(number_types, [&](const NumberType &type) {
                      return (holders >> type.typecode & 1) != 0;
                    })->typecode);
}

/// Bools, integers, reals and complex numbers, in that order.
int category_of(const Element &type) {
  if (type.is_integer() || type.typecode == GA_LONGLONG) return 1;
  check_number(type);
  return type.kind == Kind::boolean ? 0 : type.kind == Kind::real ? 2 : 3;
}

/// NumPy keeps its running value in the output, so what a cast there loses depends on its loops.
void check_running_value(const Element &total, const Element &output, bool wraps) {
  const bool rounds = output.kind == Kind::complex ||
                      (output.kind == Kind::real && (wraps || total.kind != Kind::complex));
  if (rounds || casts_safely(total, output) || (wraps && total.is_integer() && output.is_integer()))
    return;
  fail(GA_TYPE_ERROR, "an output of {} cannot hold every {}; assign the result to it instead",
       numpy_name(output), numpy_name(total));
}

} // namespace

std::string_view numpy_name(const Element &type) {
  const auto *found = std::ranges::find(number_types, type.typecode, &NumberType::typecode);
  return found == std::end(number_types) ? type.name : found->name;
}

void check_number(const Element &type) {
  if (type.kind == Kind::other)
    fail(GA_TYPE_ERROR, "there is no arithmetic on {}", numpy_name(type));
}

Element part_of(const Element &type) {
  if (type.kind != Kind::complex) return type;
  return element_of(type.typecode == GA_CFLOAT ? GA_FLOAT : GA_DOUBLE);
}

Element promoted(const Element &a, const Element &b) {
  return first_of(holders_of(a) & holders_of(b));
}

Element result_type(std::span<const OperandType> operands) {
  unsigned holders = safe_casts[GA_BOOL];
  int strong = 0;
  int weak = 0;
  for (const OperandType &operand : operands) {
    int &highest = operand.weak ? weak : strong;
    highest = std::max(highest, category_of(operand.element));
    if (!operand.weak) holders &= holders_of(operand.element);
  }
  if (weak > strong) {
    constexpr int widest[] = {GA_BOOL, GA_LONG, GA_DOUBLE, GA_CDOUBLE};
    holders &= safe_casts[strong == 2 ? GA_CFLOAT : widest[weak]];
  }
  return first_of(holders);
}

bool casts_safely(const Element &from, const Element &to) {
  check_number(to);
  return (holders_of(from) >> to.typecode & 1) != 0;
}

bool casts_within_kind(const Element &from, const Element &to) {
  if (from.kind == Kind::signed_integer && to.kind == Kind::unsigned_integer) return false;
  return category_of(from) <= category_of(to);
}

Element reduction_type(int op, const Element &input) {
  const bool is_whole = category_of(input) <= 1;
  switch (op) {
  case GA_REDUCE_SUM:
  case GA_REDUCE_PROD:
    if (!is_whole) return input;
    return element_of(input.kind == Kind::unsigned_integer ? GA_ULONG : GA_LONG);
  case GA_REDUCE_MAX:
  case GA_REDUCE_MIN: return input;
  case GA_REDUCE_ARGMIN:
  case GA_REDUCE_ARGMAX: return element_of(GA_LONG);
  case GA_REDUCE_ANY:
  case GA_REDUCE_ALL: return element_of(GA_BOOL);
  case GA_REDUCE_MEAN: return is_whole ? element_of(GA_DOUBLE) : input;
  default: fail(GA_VALUE_ERROR, "unknown reduction {}", op);
  }
}

Element total_type(int op, const Element &input, const std::optional<Element> &wanted,
                   const std::optional<Element> &output, bool running) {
  Element total = reduction_type(op, input);
  const bool wraps = op == GA_REDUCE_SUM || op == GA_REDUCE_PROD;
  if (wanted && !wraps && op != GA_REDUCE_MEAN)
    fail(GA_VALUE_ERROR, "only a sum, a product or a mean takes a type");
  if (wanted) total = *wanted;
  const Element stored = output.value_or(total);
  check_number(total);
  check_number(stored);
  if (op == GA_REDUCE_MEAN) {
    for (const Element &type : {total, stored})
      if (category_of(type) <= 1)
        fail(GA_TYPE_ERROR, "a mean is real or complex, not {}", numpy_name(type));
    return wanted ? total : promoted(total, stored);
  }
  if (!output) return total;
  if (wraps && !wanted) total = promoted(input, stored);
  if ((wraps && !running) || op == GA_REDUCE_MIN || op == GA_REDUCE_MAX)
    check_running_value(total, stored, wraps);
  if ((op == GA_REDUCE_ARGMIN || op == GA_REDUCE_ARGMAX) && !casts_safely(stored, total))
    fail(GA_TYPE_ERROR, "positions cannot go in an output of {}", numpy_name(stored));
  return total;
}

} // namespace ga::array
