#include "frontend/accesses.hpp"

#include "backends/cuda_types.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

namespace ga::frontend {
namespace {

unsigned size_in(LLVMValueRef instruction, LLVMTypeRef type) {
  LLVMValueRef function = LLVM(GetBasicBlockParent)(LLVM(GetInstructionParent)(instruction));
  LLVMTargetDataRef layout = LLVM(GetModuleDataLayout)(LLVM(GetGlobalParent)(function));
  return static_cast<unsigned>(LLVM(ABISizeOfType)(layout, type));
}

/// Those of OpenCL C's functions that make one access, which Clang declares with C++'s names.
std::vector<Access> accesses_of_built_in(LLVMValueRef call) {
  using enum Access::Kind;
  const std::string name = plugin::source_name(std::string(callee_name(call)));
  const Values used = operands(call);
  LLVMTypeRef result = LLVM(TypeOf)(call);
  const auto is_kind = [](LLVMTypeRef type, LLVMTypeKind kind) {
    return LLVM(GetTypeKind)(type) == kind;
  };
  if (name.starts_with("atom") && is_kind(LLVM(TypeOf)(used[0]), LLVMPointerTypeKind) &&
      !is_kind(result, LLVMVoidTypeKind) && name.find("compare_exchange") == name.npos)
    return {{call, used[0], atomic, result}};
  if (name == "fract" || name == "modf" || name == "sincos")
    return {{call, used[1], write, result}};

  const bool loads = name.starts_with("vload");
  const bool gives_integers = name == "frexp" || name == "lgamma_r" || name == "remquo";
  if (!loads && !gives_integers && !name.starts_with("vstore")) return {};
  LLVMTypeRef moved = loads ? result : LLVM(TypeOf)(used[0]);
  const bool is_vector = is_kind(moved, LLVMVectorTypeKind);
  const unsigned lanes = is_vector ? LLVM(GetVectorSize)(moved) : 1;
  LLVMContextRef context = LLVM(GetTypeContext)(moved);
  LLVMTypeRef lane = gives_integers                   ? LLVM(Int32TypeInContext)(context)
                     : name.find("half") != name.npos ? LLVM(Int16TypeInContext)(context)
                     : is_vector                      ? LLVM(GetElementType)(moved)
                                                      : moved;
  // The last operand is the function.
  Access access{call, used.end()[-2], loads ? read : write, LLVM(ArrayType)(lane, lanes)};
  if (gives_integers) return {access};
  access.index = used.end()[-3];
  const bool is_padded = lanes == 3 && name.find("a_half") != name.npos;
  access.stride = (is_padded ? 4 : lanes) * size_in(call, lane);
  return {access};
}

/// As in `(unsigned *)((size_t)p & ~3)`. Null for any other value.
LLVMValueRef pointer_under_mask(LLVMValueRef value) {
  if (opcode_of(value) != LLVMIntToPtr) return nullptr;
  value = LLVM(GetOperand)(value, 0);
  if (opcode_of(value) == LLVMAnd && LLVM(IsAConstantInt)(LLVM(GetOperand)(value, 1)))
    value = LLVM(GetOperand)(value, 0);
  return opcode_of(value) == LLVMPtrToInt ? LLVM(GetOperand)(value, 0) : nullptr;
}

} // namespace

unsigned alignment_of(const Access &access) {
  if (!LLVM(IsACallInst)(access.instruction)) return LLVM(GetAlignment)(access.instruction);
  if (access.type) {
    const bool is_array = LLVM(GetTypeKind)(access.type) == LLVMArrayTypeKind;
    return std::bit_floor(
        size_in(access.instruction, is_array ? LLVM(GetElementType)(access.type) : access.type));
  }
  LLVMAttributeRef promised = LLVM(GetCallSiteEnumAttribute)(
      access.instruction, access.kind == Access::Kind::write ? 1 : 2, attribute_kind("align"));
  return promised ? static_cast<unsigned>(LLVM(GetEnumAttributeValue)(promised)) : 1;
}

std::vector<Access> accesses_of(LLVMValueRef instruction) {
  using enum Access::Kind;
  const auto operand = [&](unsigned index) { return LLVM(GetOperand)(instruction, index); };
  switch (opcode_of(instruction)) {
  case LLVMLoad: return {{instruction, operand(0), read, LLVM(TypeOf)(instruction)}};
  case LLVMStore: return {{instruction, operand(1), write, LLVM(TypeOf)(operand(0))}};
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return {{instruction, operand(0), atomic, LLVM(TypeOf)(operand(1))}};
  default: break;
  }
  const std::string_view callee = callee_name(instruction);
  if (callee.starts_with("llvm.memset"))
    return {{instruction, operand(0), write, nullptr, operand(2)}};
  if (callee.starts_with("llvm.memcpy") || callee.starts_with("llvm.memmove"))
    return {{instruction, operand(1), read, nullptr, operand(2)},
            {instruction, operand(0), write, nullptr, operand(2)}};
  if (callee.starts_with("_Z") && LLVM(IsDeclaration)(LLVM(GetCalledValue)(instruction)))
    return accesses_of_built_in(instruction);
  return {};
}

LLVMValueRef base_of(LLVMValueRef pointer) {
  for (;; pointer = LLVM(GetOperand)(pointer, 0)) {
    while (LLVMValueRef masked = pointer_under_mask(pointer)) pointer = masked;
    const LLVMOpcode code = opcode_of(pointer);
    if (code != LLVMGetElementPtr && code != LLVMAddrSpaceCast && code != LLVMBitCast &&
        code != LLVMFreeze)
      return pointer;
  }
}

Values choices_of(LLVMValueRef pointer) {
  if (opcode_of(pointer) == LLVMPHI) return operands(pointer);
  if (opcode_of(pointer) != LLVMSelect) return {};
  return {LLVM(GetOperand)(pointer, 1), LLVM(GetOperand)(pointer, 2)};
}

Values origins_of(LLVMValueRef pointer, LLVMValueRef (*find_base)(LLVMValueRef)) {
  Values origins;
  std::unordered_set<LLVMValueRef> seen;
  for (Values waiting{pointer}; !waiting.empty();) {
    LLVMValueRef base = find_base(waiting.back());
    waiting.pop_back();
    if (!seen.insert(base).second) continue;
    const Values choices = choices_of(base);
    if (choices.empty()) origins.push_back(base);
    waiting.insert(waiting.end(), choices.begin(), choices.end());
  }
  return origins;
}

bool is_private(LLVMValueRef origin) {
  if (!LLVM(IsAArgument)(origin)) return LLVM(IsAAllocaInst)(origin);
  return LLVM(GetEnumAttributeAtIndex)(LLVM(GetParamParent)(origin), position_of(origin) + 1,
                                       attribute_kind("byval"));
}

unsigned address_space_of(LLVMValueRef pointer) {
  return LLVM(GetPointerAddressSpace)(LLVM(TypeOf)(pointer));
}

unsigned position_of(LLVMValueRef parameter) {
  const Values all = parameters(LLVM(GetParamParent)(parameter));
  return static_cast<unsigned>(std::ranges::find(all, parameter) - all.begin());
}

} // namespace ga::frontend
