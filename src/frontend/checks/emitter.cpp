#include "frontend/checks/emitter.hpp"

namespace ga::frontend::checks {

Emitter::Emitter(LLVMModuleRef module, const ga_sink &sink)
    : module(module), context(LLVM(GetModuleContext)(module)),
      word_type(LLVM(Int64TypeInContext)(context)),
      pointer_type(LLVM(PointerTypeInContext)(context, 0)), sink_(sink),
      builder_(LLVM(CreateBuilderInContext)(context)) {}

void Emitter::go_before(Value instruction) {
  LLVM(PositionBuilderBefore)(builder(), instruction);
  LLVM(SetCurrentDebugLocation2)(builder(), LLVM(InstructionGetDebugLoc)(instruction));
}

void Emitter::go_after(Value instruction) {
  Value next = LLVM(GetNextInstruction)(instruction);
  while (LLVM(IsAPHINode)(next)) next = LLVM(GetNextInstruction)(next);
  LLVM(PositionBuilderBefore)(builder(), next);
  LLVM(SetCurrentDebugLocation2)(builder(), LLVM(InstructionGetDebugLoc)(instruction));
}

Value Emitter::word(uint64_t number) const { return LLVM(ConstInt)(word_type, number, false); }

Value Emitter::word(Value value) const {
  return LLVM(GetTypeKind)(LLVM(TypeOf)(value)) == LLVMPointerTypeKind
             ? LLVM(BuildPtrToInt)(builder(), value, word_type, "address")
             : LLVM(BuildIntCast2)(builder(), value, word_type, false, "");
}

Value Emitter::load(Value pointer, unsigned index) const {
  Value offset = word(index);
  Value at = LLVM(BuildInBoundsGEP2)(builder(), word_type, pointer, &offset, 1, "");
  return LLVM(BuildLoad2)(builder(), word_type, at, "");
}

Value Emitter::call(const std::string &name, Values arguments) const {
  Value function = LLVM(GetNamedFunction)(module, ("__ga_check_" + name).c_str());
  return LLVM(BuildCall2)(builder(), LLVM(GlobalGetValueType)(function), function, arguments.data(),
                          static_cast<unsigned>(arguments.size()), "");
}

// The C API cannot split a block, but its inliner can. So the instruction moves into a function.
Value Emitter::guard(Value instruction, Value is_allowed) {
  const Values used = operands(instruction);
  Values arguments{is_allowed};
  for (Value value : used)
    if (!LLVM(IsAConstant)(value)) arguments.push_back(value);
  std::vector<LLVMTypeRef> types;
  for (Value argument : arguments) types.push_back(LLVM(TypeOf)(argument));
  const auto count = static_cast<unsigned>(arguments.size());
  LLVMTypeRef result = LLVM(TypeOf)(instruction);
  LLVMTypeRef type = LLVM(FunctionType)(result, types.data(), count, false);
  Value function = LLVM(AddFunction)(module, "guarded", type);
  LLVM(SetLinkage)(function, LLVMInternalLinkage);
  add_attribute(function, "alwaysinline");
  go_before(instruction);
  Value guarded = LLVM(BuildCall2)(builder(), type, function, arguments.data(), count, "");
  const bool is_void = LLVM(GetTypeKind)(result) == LLVMVoidTypeKind;
  if (!is_void) LLVM(ReplaceAllUsesWith)(instruction, guarded);

  LLVM(InstructionRemoveFromParent)(instruction);
  LLVM(InstructionSetDebugLoc)(instruction, nullptr);
  for (unsigned i = 0, next = 1; i < used.size(); ++i)
    if (!LLVM(IsAConstant)(used[i]))
      LLVM(SetOperand)(instruction, i, LLVM(GetParam)(function, next++));
  const auto add_block = [&] { return LLVM(AppendBasicBlockInContext)(context, function, ""); };
  LLVMBasicBlockRef start = add_block();
  LLVMBasicBlockRef allowed = add_block();
  LLVMBasicBlockRef denied = add_block();
  const Builder inner(LLVM(CreateBuilderInContext)(context));
  LLVM(PositionBuilderAtEnd)(inner.get(), start);
  LLVM(BuildCondBr)(inner.get(), LLVM(GetParam)(function, 0), allowed, denied);
  LLVM(PositionBuilderAtEnd)(inner.get(), allowed);
  LLVM(InsertIntoBuilder)(inner.get(), instruction);
  LLVM(BuildRet)(inner.get(), is_void ? nullptr : instruction);
  LLVM(PositionBuilderAtEnd)(inner.get(), denied);
  LLVM(BuildRet)(inner.get(), is_void ? nullptr : LLVM(ConstNull)(result));
  return guarded;
}

size_t Emitter::size_of(LLVMTypeRef type) const {
  return LLVM(StoreSizeOfType)(LLVM(GetModuleDataLayout)(module), type);
}

uint32_t Emitter::number_of(const std::string &text) {
  const auto [found, is_new] = texts_.try_emplace(text, static_cast<uint32_t>(texts_.size()));
  if (is_new) sink_.text(sink_.self, text.c_str());
  return found->second;
}

} // namespace ga::frontend::checks
