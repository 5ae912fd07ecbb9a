#include "array/ops/operation.hpp"

#include "core/error.hpp"

#include <gpuarray/types.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <unordered_map>

namespace ga::array {
namespace {

/// Empty if there is none.
std::string_view formula_for(const Operation &operation, const Element &type) {
  const char letter = "biufc?"[static_cast<size_t>(type.kind)];
  for (const Formula &formula : operation.formulas)
    if (formula.kinds.find(letter) != std::string_view::npos) return formula.code;
  return {};
}

[[noreturn]] void refuse_types(const Operation &operation, std::span<const OperandType> operands) {
  std::string names;
  for (const OperandType &operand : operands) {
    const bool is_huge = operand.element.typecode == GA_LONGLONG;
    names += formatted("{}{}", names.empty() ? "" : " and ",
                       is_huge ? "int64" : numpy_name(operand.element));
  }
  fail(GA_TYPE_ERROR, "{} is not offered for {}", operation.name, names);
}

Element common_type(const Operation &operation, std::span<const OperandType> operands) {
  const Element common = result_type(operands);
  if (!formula_for(operation, common).empty()) return common;
  const bool is_bool = common.kind == Kind::boolean;
  if (is_bool && operation.typing == Typing::no_bools) refuse_types(operation, operands);
  if (operation.typing == Typing::quotient) return element_of(GA_DOUBLE);
  // Each operand counts by itself: int8 and uint8 meet in int16, but halves hold both.
  const bool has_default = std::ranges::none_of(operands, [](const OperandType &operand) {
    return !operand.weak && operand.element.kind != Kind::boolean;
  });
  for (const int typecode : {GA_BYTE, GA_HALF, GA_FLOAT, GA_DOUBLE}) {
    const Element wider = element_of(typecode);
    const bool holds = std::ranges::all_of(operands, [&](const OperandType &operand) {
      if (!operand.weak) return casts_safely(operand.element, wider);
      return (common.is_integer() && !has_default) || casts_safely(common, wider);
    });
    if (holds && !formula_for(operation, wider).empty()) return wider;
  }
  refuse_types(operation, operands);
}

/// The type in which an integer is compared with one of another type.
Element compared_as(const OperandType &operand) {
  return element_of(operand.element.typecode == GA_ULONG ? GA_ULONG : GA_LONG);
}

/// Makes a comparison of integers exact where their common type does not hold both.
void compare_exactly(Loop &loop, const OperandType &a, const OperandType &b) {
  const auto is_huge = [](const OperandType &x) { return x.element.typecode == GA_LONGLONG; };
  const auto is_integer = [&](const OperandType &x) {
    return x.element.is_integer() || is_huge(x);
  };
  if (!is_integer(a) || !is_integer(b)) return;
  if (!a.weak && !b.weak && loop.operands[0].is_integer()) return;
  const bool is_narrow = loop.operands[0].size < sizeof(int32_t);
  if (is_narrow || is_huge(a) || is_huge(b)) {
    loop.saturates = true;
    loop.operands[0] = loop.operands[1] = element_of(is_narrow ? GA_INT : GA_FLOAT);
    return;
  }
  loop.operands[0] = compared_as(a);
  loop.operands[1] = compared_as(b);
  if (loop.operands[0].typecode == loop.operands[1].typecode) return;
  const std::string sign = loop.code.substr(2, loop.code.size() - 4);
  loop.code = loop.operands[0].typecode == GA_LONG
                  ? formatted("a < 0 ? 0 {0} 1 : (U)a {0} b", sign)
                  : formatted("b < 0 ? 1 {0} 0 : a {0} (U)b", sign);
}

} // namespace

const Operation &operation_named(std::string_view name) {
  static const auto &by_name = *[] {
    auto rows = std::make_unique<std::unordered_map<std::string_view, const Operation *>>();
    for (const Operation &operation : operations()) rows->emplace(operation.name, &operation);
    return rows.release();
  }();
  const auto found = by_name.find(name);
  if (found == by_name.end()) fail(GA_VALUE_ERROR, "there is no operation named \"{}\"", name);
  return *found->second;
}

void check_arity(const Operation &operation, size_t count) {
  if (count != operation.arity)
    fail(GA_TYPE_ERROR, "{} takes {} operands, got {}", operation.name, operation.arity, count);
}

bool Loop::refuses_negative() const {
  return operation->typing == Typing::power && result.kind == Kind::signed_integer;
}

Loop resolve(const Operation &operation, std::span<const OperandType> operands) {
  check_arity(operation, operands.size());
  const Element truth = element_of(GA_BOOL);
  // This also refuses what is not a number, where the operation would not look at it.
  result_type(operands);
  const Element type =
      operation.typing == Typing::logic
          ? truth
          : common_type(operation, operands.subspan(operation.typing == Typing::choice ? 1 : 0));
  Loop loop{&operation, {type, type, type, type}, type, std::string(formula_for(operation, type))};
  switch (operation.typing) {
  case Typing::choice: loop.operands[0] = truth; break;
  case Typing::part: loop.result = part_of(type); break;
  case Typing::comparison: compare_exactly(loop, operands[0], operands[1]); [[fallthrough]];
  case Typing::test: loop.result = truth; break;
  case Typing::power:
    // NumPy takes other functions for these exponents, and the root of -inf is NaN.
    if (operands[1].repeated && (type.typecode == GA_FLOAT || type.typecode == GA_DOUBLE))
      loop.code = "b == 2 ? a * a : b == 0.5f ? sqrt(a) : b == 1 ? a : b == -1 ? 1 / a : pow(a, b)";
    break;
  default: break;
  }
  return loop;
}

ElementBytes operand_bytes(const Loop &loop, size_t k, const Number &number) {
  if (k == 1 && loop.refuses_negative() && number.is_negative()) refuse_negative_power();
  const Element &type = loop.operands[k];
  const bool is_beyond =
      type.is_integer() ? !number.fits(type) : number.type.typecode == GA_LONGLONG;
  if (!loop.saturates || !is_beyond) return bytes_of(number, type);
  const int sign = number.is_negative() ? -1 : 1;
  return bytes_of({type, false, int64_t{sign} * INT32_MAX, sign * HUGE_VAL}, type);
}

void refuse_negative_power() {
  fail(GA_VALUE_ERROR, "integers cannot be raised to negative integer powers");
}

} // namespace ga::array
