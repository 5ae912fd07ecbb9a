#include "frontend/host/arithmetic.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ga::frontend::host {
namespace {

constexpr std::string_view primitive_prefix = "__ga_";

Value safe_division(Code &code, Value instruction) {
  const LLVMOpcode opcode = opcode_of(instruction);
  Value dividend = operand(instruction, 0);
  Value divisor = operand(instruction, 1);
  if (LLVM(IsAConstantInt)(divisor) && !is_constant(divisor, 0) && !is_constant(divisor, -1))
    return nullptr;
  Value traps = opcode == LLVMSDiv || opcode == LLVMSRem
                    ? code.compare(LLVMIntULT, code.binary(LLVMAdd, divisor, 1), 2)
                    : code.compare(LLVMIntEQ, divisor, int64_t{0});
  Value result =
      code.binary(opcode, dividend, code.select(traps, Code::number(type_of(divisor), 1), divisor));
  if (opcode != LLVMSDiv) return result;
  return code.select(code.compare(LLVMIntEQ, divisor, -1),
                     code.binary(LLVMSub, Code::number(type_of(result), 0), result), result);
}

Value safe_shift(Code &code, Value instruction) {
  const LLVMOpcode opcode = opcode_of(instruction);
  Value amount = operand(instruction, 1);
  Type type = type_of(amount);
  if (LLVM(IsAConstant)(amount)) return nullptr;
  const int64_t bits = LLVM(GetIntTypeWidth)(type);
  Value fits = code.compare(LLVMIntULT, amount, bits);
  if (opcode == LLVMAShr)
    return code.binary(opcode, operand(instruction, 0),
                       code.select(fits, amount, Code::number(type, bits - 1)));
  return code.select(fits, code.binary(opcode, operand(instruction, 0), amount),
                     Code::number(type, 0));
}

// LLVM's own saturating conversions are not vectorised, and make 0 of every NaN, unlike PTX's.
Value saturated_conversion(Code &code, Value instruction, bool is_signed) {
  Value real = operand(instruction, 0);
  const unsigned bits = std::max(LLVM(GetIntTypeWidth)(type_of(instruction)), 32U);
  Type type = code.integer(bits);
  const auto is = [&](LLVMRealPredicate predicate, double bound) {
    return LLVM(BuildFCmp)(code.builder(), predicate, real, LLVM(ConstReal)(type_of(real), bound),
                           "");
  };
  const double end = std::ldexp(1, static_cast<int>(bits - is_signed));
  Value most = code.binary(LLVMLShr, Code::number(type, -1), int64_t{is_signed});
  Value result = code.select(is(LLVMRealOGE, end), most,
                             code.cast(is_signed ? LLVMFPToSI : LLVMFPToUI, real, type));
  if (is_signed)
    result = code.select(is(LLVMRealOLE, -end), code.binary(LLVMXor, most, -1), result);
  else
    result = code.select(is(LLVMRealOLE, 0), Code::number(type, 0), result);
  const bool is_wide = bits > 32 || kind_of(type_of(real)) == LLVMDoubleTypeKind;
  Value for_nan = code.binary(LLVMShl, Code::number(type, is_wide), bits - 1);
  result = code.select(is(LLVMRealUNO, 0), for_nan, result);
  return code.resize(result, type_of(instruction));
}

Value own_instruction(Code &code, Value call) {
  const std::string_view name = callee_name(call);
  Type half = LLVM(HalfTypeInContext)(code.context);
  if (name == "__ga_half_to_float")
    return code.cast(LLVMFPExt, code.cast(LLVMBitCast, operand(call, 0), half), type_of(call));
  if (name == "__ga_float_to_half")
    return code.cast(LLVMBitCast, code.cast(LLVMFPTrunc, operand(call, 0), half), type_of(call));
  if (name.starts_with("llvm.fptosi.sat.") || name.starts_with("llvm.fptoui.sat."))
    return saturated_conversion(code, call, name.starts_with("llvm.fptosi"));
  if (name == "__ga_fence")
    return LLVM(BuildFence)(code.builder(), LLVMAtomicOrderingSequentiallyConsistent, 0, "");
  return nullptr;
}

Value defined_form(Code &code, Value instruction) {
  const LLVMOpcode opcode = opcode_of(instruction);
  if (opcode == LLVMCall) return own_instruction(code, instruction);
  if (kind_of(type_of(instruction)) != LLVMIntegerTypeKind) return nullptr;
  switch (opcode) {
  case LLVMSDiv:
  case LLVMUDiv:
  case LLVMSRem:
  case LLVMURem: return safe_division(code, instruction);
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr: return safe_shift(code, instruction);
  default: return nullptr;
  }
}

/// The form in glibc's libmvec of a function whose arguments all have the type of its result.
struct VectorFunction {
  VectorFunction(std::string_view name, size_t element_size, size_t arguments, bool has_avx2)
      : width(static_cast<unsigned>((has_avx2 ? 32 : 16) / element_size)),
        shape(fmt::format("N{}{}", width, std::string(arguments, 'v'))),
        symbol(fmt::format("_ZGV{}{}_{}", has_avx2 ? 'd' : 'b', shape,
                           name.substr(primitive_prefix.size()))) {}

  bool exists() const {
    static void *const library = dlopen("libmvec.so.1", RTLD_LAZY | RTLD_LOCAL);
    return library && dlsym(library, symbol.c_str());
  }

  unsigned width;
  std::string shape;
  std::string symbol;
};

} // namespace

void define_arithmetic(Code &code, Value function) {
  for (Value instruction : instructions(function)) {
    code.go_before(instruction);
    if (Value defined = defined_form(code, instruction)) replace_and_erase(instruction, defined);
  }
}

bool is_math_function(std::string_view name) {
  constexpr std::string_view known[] = {
      "acos",  "acosh", "asin",  "asinh", "atan",   "atan2",    "atanh",  "cbrt",      "cos",
      "cosh",  "erf",   "erfc",  "exp",   "exp10",  "exp2",     "expm1",  "fmod",      "hypot",
      "ldexp", "log",   "log10", "log1p", "log2",   "logb",     "lgamma", "nextafter", "pow",
      "sin",   "sinh",  "tan",   "tanh",  "tgamma", "remainder"};
  if (!name.starts_with(primitive_prefix)) return false;
  name.remove_prefix(primitive_prefix.size());
  return std::ranges::any_of(known, [&](std::string_view stem) {
    return name.starts_with(stem) && (name == stem || name.substr(stem.size()) == "f");
  });
}

Value call_vector_math(Code &code, std::string_view name, const Values &arguments, bool has_avx2) {
  Type whole = type_of(arguments[0]);
  const VectorFunction vector(name, code.size_of(LLVM(GetElementType)(whole)), arguments.size(),
                              has_avx2);
  if (!vector.exists()) return nullptr;
  Value result = LLVM(GetPoison)(whole);
  const unsigned lanes = LLVM(GetVectorSize)(whole);
  for (unsigned first = 0; first < lanes; first += vector.width) {
    Values parts;
    for (Value argument : arguments) parts.push_back(code.slice(argument, first, vector.width));
    result = code.with_slice(result, first, code.call(vector.symbol, type_of(parts[0]), parts));
  }
  return result;
}

void offer_vector_math(Code &code, Value function, bool has_avx2) {
  for (Value call : instructions(function)) {
    const std::string_view name = callee_name(call);
    if (!is_math_function(name)) continue;
    const unsigned count = LLVM(GetNumArgOperands)(call);
    const VectorFunction vector(name, code.size_of(type_of(call)), count, has_avx2);
    if (!vector.exists()) continue;
    Type type = LLVM(VectorType)(type_of(call), vector.width);
    code.declare(vector.symbol, type, std::vector(count, type));
    const std::string variant =
        fmt::format("_ZGV_LLVM_{}_{}({})", vector.shape, name, vector.symbol);
    LLVM(AddCallSiteAttribute)
    (call, whole_function, text_attribute(code.context, "vector-function-abi-variant", variant));
  }
}

void use_vector_math_throughout(Code &code, bool has_avx2) {
  for (Value function : functions(code.module)) {
    const std::string_view name = name_of(function);
    if (!LLVM(IsDeclaration)(function) || !is_math_function(name)) continue;
    for (Value call : users(function)) {
      if (callee_name(call) != name) continue;
      Values arguments = operands(call);
      arguments.pop_back();
      const VectorFunction vector(name, code.size_of(type_of(call)), arguments.size(), has_avx2);
      if (!vector.exists()) break;
      code.go_before(call);
      for (Value &argument : arguments) argument = code.splat(argument, vector.width);
      Value results = code.call(vector.symbol, type_of(arguments[0]), arguments);
      replace_and_erase(call, code.element(results, Code::number(code.i32, 0)));
    }
  }
}

void name_math_functions(LLVMModuleRef module) {
  for (Value function : functions(module)) {
    if (!LLVM(IsDeclaration)(function) || !is_math_function(name_of(function))) continue;
    const std::string name(name_of(function).substr(primitive_prefix.size()));
    Value other = LLVM(GetNamedFunction)(module, name.c_str());
    if (other && LLVM(IsDeclaration)(other))
      LLVM(ReplaceAllUsesWith)(function, other);
    else
      LLVM(SetValueName2)(function, name.data(), name.size());
  }
}

} // namespace ga::frontend::host
