#include "frontend/checks/offsets.hpp"

namespace ga::frontend::checks {
namespace {

Value with_offset_of(Emitter &out, Value step, Value offset) {
  LLVMTypeRef type = LLVM(GetGEPSourceElementType)(step);
  const Values used = operands(step);
  for (size_t i = 1; i < used.size(); ++i) {
    Value bytes = nullptr;
    if (i > 1 && LLVM(GetTypeKind)(type) == LLVMStructTypeKind) {
      const auto member = static_cast<unsigned>(LLVM(ConstIntGetZExtValue)(used[i]));
      bytes = out.word(LLVM(OffsetOfElement)(LLVM(GetModuleDataLayout)(out.module), type, member));
      type = LLVM(StructGetTypeAtIndex)(type, member);
    } else {
      if (i > 1) type = LLVM(GetElementType)(type);
      Value index = LLVM(BuildIntCast2)(out.builder(), used[i], out.word_type, true, "");
      bytes = LLVM(BuildMul)(out.builder(), index, out.word(out.size_of(type)), "");
    }
    offset = LLVM(BuildAdd)(out.builder(), offset, bytes, "offset");
  }
  return offset;
}

} // namespace

Value offset_by_indices(Emitter &out, Value pointer, Value object) {
  Values steps;
  for (; pointer != object; pointer = LLVM(GetOperand)(pointer, 0)) {
    const LLVMOpcode code = opcode_of(pointer);
    if (code == LLVMGetElementPtr)
      steps.push_back(pointer);
    else if (code != LLVMAddrSpaceCast && code != LLVMBitCast)
      return nullptr;
  }
  Value offset = out.word(uint64_t{0});
  for (Value step : steps) offset = with_offset_of(out, step, offset);
  return offset;
}

} // namespace ga::frontend::checks
