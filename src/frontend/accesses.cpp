#include "frontend/accesses.hpp"

#include <algorithm>
#include <unordered_set>

namespace ga::frontend {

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
  return {};
}

LLVMValueRef base_of(LLVMValueRef pointer) {
  for (;; pointer = LLVM(GetOperand)(pointer, 0)) {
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

Values origins_of(LLVMValueRef pointer) {
  Values origins;
  std::unordered_set<LLVMValueRef> seen;
  for (Values waiting{pointer}; !waiting.empty();) {
    LLVMValueRef base = base_of(waiting.back());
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
