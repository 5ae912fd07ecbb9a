#include "frontend/opencl/arithmetic.hpp"

#include "frontend/opencl/names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

using Row = std::pair<std::string_view, std::string_view>;

/// C does no arithmetic on less than an int.
unsigned working_bits(Scalar type) { return type.bits <= 32 ? 32 : 64; }
Expr wide_signed(const Expr &x) {
  return convert(as_signed(x), Scalar::sint(working_bits(x.type)));
}
Expr wide_unsigned(const Expr &x) {
  return convert(as_unsigned(x), Scalar::uint(working_bits(x.type)));
}
Expr int_literal(unsigned value) { return literal(Scalar::sint(32), value); }

/// A wide result as the instruction's own type, with the sign that it has.
Expr narrowed(const Expr &wide, Scalar result) {
  if (result == Scalar::boolean()) return convert(wide, result);
  const bool is_signed = wide.type.kind == Scalar::Kind::sint && !result.is_odd();
  return convert(wide, is_signed ? Scalar::sint(result.bits) : Scalar::uint(result.bits));
}

Expr combine(const Expr &left, std::string_view symbol, const Expr &right) {
  return infix(left, symbol, right, left.type);
}

/// For an operator to which the sign makes no difference.
Expr alike(const Expr &left, std::string_view symbol, const Expr &right) {
  const Scalar type = left.bits ? right.type : left.type;
  return infix(convert(left, type), symbol, convert(right, type), type);
}

Expr sum_or_product(Value instruction, std::string_view symbol, Expr left, Expr right) {
  const Scalar result = left.type;
  const unsigned bits = working_bits(result);
  const Scalar type = result.bits == bits && has_no_signed_wrap(instruction) ? Scalar::sint(bits)
                                                                             : Scalar::uint(bits);
  if (symbol == "+" && right.bits && right.text[0] == '-') {
    symbol = "-";
    right = literal(right.type, 0 - *right.bits);
  }
  left = convert(left, type);
  right = convert(right, type);
  return narrowed(
      symbol == "-" && left.bits == 0 ? prefix("-", right) : combine(left, symbol, right), result);
}

bool is_below(Value value, unsigned limit) {
  const auto constant_below = [&](Value constant, unsigned end) {
    const auto number = integer_value(constant);
    return number && *number >= 0 && *number < end;
  };
  switch (opcode_of(value)) {
  case LLVMAnd: return constant_below(operand(value, 1), limit);
  case LLVMURem: return constant_below(operand(value, 1), limit + 1);
  case LLVMZExt: return is_below(operand(value, 0), limit);
  default: return constant_below(value, limit);
  }
}

// OpenCL takes the count modulo the width, and a GPU shifts all the bits out.
Expr shift(Value instruction, std::string_view symbol, const Expr &value, const Expr &count) {
  if (is_below(operand(instruction, 1), value.type.bits))
    return combine(value, symbol, count.bits ? convert(count, Scalar::sint(32)) : count);
  return call(fmt::format("ga_shift_{}_{}", symbol == "<<" ? "left" : "right", value.type.name()),
              {value, convert(count, Scalar::uint(32))}, value.type);
}

Expr real_comparison(LLVMRealPredicate predicate, const Expr &left, const Expr &right) {
  const auto test = [&](std::string_view symbol) {
    return infix(left, symbol, right, Scalar::boolean());
  };
  const auto ask = [&](std::string_view name) {
    return call(name, {left, right}, Scalar::boolean());
  };
  switch (predicate) {
  case LLVMRealPredicateFalse: return literal(Scalar::boolean(), 0);
  case LLVMRealOEQ: return test("==");
  case LLVMRealOGT: return test(">");
  case LLVMRealOGE: return test(">=");
  case LLVMRealOLT: return test("<");
  case LLVMRealOLE: return test("<=");
  case LLVMRealONE: return ask("islessgreater");
  case LLVMRealORD: return ask("isordered");
  case LLVMRealUNE: return test("!=");
  default:
    // A predicate's four bits are the outcomes that make it true.
    return negation(real_comparison(static_cast<LLVMRealPredicate>(predicate ^ 15), left, right));
  }
}

Expr to_integer(const Expr &value, Scalar wide, Scalar result) {
  return narrowed(call(fmt::format("ga_{}_of_{}", wide.name(), value.type.name()), {value}, wide),
                  result);
}

std::optional<Expr> real_call(std::string_view name, std::span<const Expr> arguments,
                              Scalar result) {
  constexpr Row renamed[] = {{"minnum", "fmin"},
                             {"maxnum", "fmax"},
                             {"minimumnum", "fmin"},
                             {"maximumnum", "fmax"},
                             {"nearbyint", "rint"},
                             {"roundeven", "rint"},
                             {"powi", "pown"},
                             {"fmuladd", "fma"},
                             {"fast_exp", "ga_fast_exp"},
                             {"fast_log", "ga_fast_log"},
                             {"fast_log2", "ga_fast_log2"},
                             {"fast_sin", "ga_fast_sin"},
                             {"fast_cos", "ga_fast_cos"},
                             {"fast_div", "ga_fast_divide"}};
  constexpr std::string_view same =
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 "
      "expm1 fabs floor fma fmod hypot ldexp lgamma log log10 log1p log2 logb nextafter pow "
      "remainder rint round rsqrt sin sinh sqrt tan tanh tgamma trunc";
  std::vector<Expr> passed(arguments.begin(), arguments.end());
  for (Expr &argument : passed)
    if (argument.type.is_integer()) argument = wide_signed(argument);
  if (name == "canonicalize") return passed[0];
  if (const auto *row = std::ranges::find(renamed, name, &Row::first); row != std::end(renamed))
    return call(row->second, passed, result);
  return mentions(same, name) ? std::optional(call(name, passed, result)) : std::nullopt;
}

std::optional<Expr> bit_call(std::string_view name, std::span<const Expr> arguments,
                             Scalar result) {
  const Expr x = wide_unsigned(arguments[0]);
  const unsigned spare = x.type.bits - result.bits;
  const auto own = [&](std::string_view helper) {
    return fmt::format("ga_{}_{}", helper, x.type.name());
  };
  if (name == "ctpop") return call("popcount", {x}, x.type);
  if (name == "ctlz") {
    const Expr count = call("clz", {x}, x.type);
    return spare == 0 ? count : combine(count, "-", int_literal(spare));
  }
  if (name == "cttz") {
    const Expr count = call(own("trailing_zeros"), {x}, x.type);
    return spare == 0 ? count : call("min", {count, literal(x.type, result.bits)}, x.type);
  }
  if (name == "bitreverse" || name == "bswap") {
    const Expr turned = call(own(name == "bswap" ? "reverse_bytes" : "reverse_bits"), {x}, x.type);
    return spare == 0 ? turned : combine(turned, ">>", int_literal(spare));
  }
  if ((name == "fshl" || name == "fshr") && spare == 0)
    return call(own(name == "fshl" ? "funnel_left" : "funnel_right"),
                {x, wide_unsigned(arguments[1]), wide_unsigned(arguments[2])}, x.type);
  return std::nullopt;
}

std::optional<Expr> integer_call(std::string_view name, std::span<const Expr> arguments,
                                 Scalar result) {
  const Expr &x = arguments[0];
  if (name == "abs") return call("abs", {wide_signed(x)}, Scalar::uint(working_bits(result)));
  if (name == "smin" || name == "smax" || name == "umin" || name == "umax") {
    const auto widen = name[0] == 's' ? wide_signed : wide_unsigned;
    return call(name.substr(1), {widen(x), widen(arguments[1])}, widen(x).type);
  }
  return x.type.is_integer() ? bit_call(name, arguments, result) : std::nullopt;
}

std::optional<Expr> intrinsic(std::string_view whole, std::span<const Expr> arguments,
                              Scalar result) {
  const std::string_view name = whole.substr(0, whole.find('.'));
  if (arguments.empty()) return std::nullopt;
  const Expr &x = arguments[0];
  if (name == "expect") return x;
  if (whole.starts_with("is.fpclass."))
    return call("ga_is_in_class_" + x.type.name(), arguments, result);
  if (result.kind == Scalar::Kind::real) return real_call(name, arguments, result);
  if (name == "fptosi") return to_integer(x, Scalar::sint(working_bits(result)), result);
  if (name == "fptoui") return to_integer(x, Scalar::uint(working_bits(result)), result);
  if (whole.find(".sat.") != whole.npos && !result.is_odd()) {
    const Scalar type = name[0] == 's' ? result : Scalar::uint(result.bits);
    if (name.ends_with("add") || name.ends_with("sub"))
      return call(fmt::format("{}_sat", name.substr(1)),
                  {vector_of({&x, 1}, type), vector_of({&arguments[1], 1}, type)}, type);
  }
  const auto wide = integer_call(name, arguments, result);
  return wide ? std::optional(narrowed(*wide, result)) : std::nullopt;
}

std::optional<Expr> primitive(std::string_view name, std::span<const Expr> arguments,
                              Scalar result) {
  constexpr Row positions[] = {{"thread_idx", "get_local_id"},
                               {"block_idx", "get_group_id"},
                               {"block_dim", "get_local_size"},
                               {"grid_dim", "get_num_groups"}};
  if (const auto *row = std::ranges::find(positions, name, &Row::first); row != std::end(positions))
    return convert(call(row->second, arguments, Scalar::uint(64)), Scalar::uint(32));
  if (name == "half_to_float") return call("ga_half_to_float", {as_unsigned(arguments[0])}, result);
  if (name == "float_to_half") return call("ga_float_to_half", arguments, Scalar::uint(16));
  if (result.kind != Scalar::Kind::real) return std::nullopt;
  if (result.bits == 32) name.remove_suffix(1);
  return real_call(name, arguments, result);
}

} // namespace

Expr integer_comparison(LLVMIntPredicate predicate, const Expr &left, const Expr &right) {
  // In the order of the predicates, each with its opposite.
  constexpr Row symbols[] = {{"==", "!="}, {"!=", "=="}, {">", "<="},
                             {">=", "<"},  {"<", ">="},  {"<=", ">"}};
  const auto test = [&](std::string_view symbol) {
    if (predicate <= LLVMIntNE) return alike(left, symbol, right).text;
    const auto side = predicate < LLVMIntSGT ? as_unsigned : as_signed;
    return combine(side(left), symbol, side(right)).text;
  };
  const Row &row = symbols[predicate - LLVMIntEQ - (predicate >= LLVMIntSGT ? 4 : 0)];
  return {test(row.first), Scalar::boolean(), Rank::comparison, {}, test(row.second)};
}

Expr operation(Value instruction, std::span<const Expr> operands, Scalar result) {
  const Expr &x = operands[0];
  const Expr &y = operands.back();
  const unsigned bits = working_bits(result);
  switch (opcode_of(instruction)) {
  case LLVMFNeg: return prefix("-", x);
  case LLVMFAdd: return combine(x, "+", y);
  case LLVMFSub: return combine(x, "-", y);
  case LLVMFMul: return combine(x, "*", y);
  case LLVMFDiv: return combine(x, "/", y);
  case LLVMFRem: return call("fmod", {x, y}, result);
  case LLVMAdd: return sum_or_product(instruction, "+", x, y);
  case LLVMSub: return sum_or_product(instruction, "-", x, y);
  case LLVMMul: return sum_or_product(instruction, "*", x, y);
  case LLVMSDiv: return narrowed(combine(wide_signed(x), "/", wide_signed(y)), result);
  case LLVMSRem: return narrowed(combine(wide_signed(x), "%", wide_signed(y)), result);
  case LLVMUDiv: return narrowed(combine(wide_unsigned(x), "/", wide_unsigned(y)), result);
  case LLVMURem: return narrowed(combine(wide_unsigned(x), "%", wide_unsigned(y)), result);
  case LLVMShl:
    return narrowed(shift(instruction, "<<", convert(x, Scalar::uint(bits)), y), result);
  case LLVMLShr: return narrowed(shift(instruction, ">>", wide_unsigned(x), y), result);
  case LLVMAShr: return narrowed(shift(instruction, ">>", wide_signed(x), y), result);
  case LLVMAnd: return alike(x, "&", y);
  case LLVMOr: return alike(x, "|", y);
  case LLVMXor: return result == Scalar::boolean() && y.bits == 1 ? negation(x) : alike(x, "^", y);
  case LLVMICmp: return integer_comparison(LLVM(GetICmpPredicate)(instruction), x, y);
  case LLVMFCmp: return real_comparison(LLVM(GetFCmpPredicate)(instruction), x, y);
  case LLVMTrunc: return narrowed(x, result);
  case LLVMZExt:
    return convert(as_unsigned(x), x.type.bits < 32 ? result : Scalar::uint(result.bits));
  case LLVMSExt:
  case LLVMSIToFP: return convert(as_signed(x), result);
  case LLVMUIToFP: return convert(as_unsigned(x), result);
  case LLVMFPToSI: return to_integer(x, Scalar::sint(bits), result);
  case LLVMFPToUI: return to_integer(x, Scalar::uint(bits), result);
  case LLVMFPExt:
  case LLVMFPTrunc: return convert(x, result);
  case LLVMPtrToInt:
  case LLVMIntToPtr: return convert(as_unsigned(x), Scalar::uint(result.bits));
  case LLVMAddrSpaceCast:
  case LLVMFreeze: return x;
  case LLVMSelect:
    if (result == Scalar::boolean() && y.bits == 0) return combine(x, "&&", operands[1]);
    if (result == Scalar::boolean() && operands[1].bits == 1) return combine(x, "||", y);
    return choice(x, operands[1], y);
  default: throw Refusal("OpenCL has nothing like" + comment_text(text_of(instruction)));
  }
}

std::optional<Expr> pure_call(std::string_view name, std::span<const Expr> arguments,
                              Scalar result) {
  if (name.starts_with("llvm.")) return intrinsic(name.substr(5), arguments, result);
  return name.starts_with("__ga_") ? primitive(name.substr(5), arguments, result) : std::nullopt;
}

Scalar likely_type(Value value, Scalar type) {
  if (!type.is_integer()) return type;
  int votes = 0;
  for (Value user : users(value)) switch (opcode_of(user)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul: votes += has_no_signed_wrap(user) ? 1 : -1; break;
    case LLVMSDiv:
    case LLVMSRem:
    case LLVMAShr:
    case LLVMSExt:
    case LLVMSIToFP: votes += 2; break;
    case LLVMUDiv:
    case LLVMURem:
    case LLVMLShr:
    case LLVMZExt:
    case LLVMUIToFP: votes -= 2; break;
    case LLVMICmp:
      if (const LLVMIntPredicate order = LLVM(GetICmpPredicate)(user); order >= LLVMIntUGT)
        votes += order >= LLVMIntSGT ? 2 : -2;
      break;
    default: break;
    }
  return votes == 0 ? type : votes > 0 ? Scalar::sint(type.bits) : Scalar::uint(type.bits);
}

} // namespace ga::frontend::opencl
