#include "frontend/inlining.hpp"

#include <algorithm>

namespace ga::frontend {
namespace {

/// Some calls, such as those with a variable number of arguments, never go.
constexpr int deepest_pointer_call = 8;

void keep_only(LLVMModuleRef module, const Values &kept) {
  for (const char *name : {"llvm.used", "llvm.compiler.used"})
    if (LLVMValueRef list = LLVM(GetNamedGlobal)(module, name)) LLVM(DeleteGlobal)(list);
  for (const Values &values : {functions(module), globals(module)})
    for (LLVMValueRef value : values) {
      if (LLVM(IsDeclaration)(value) || name_of(value).starts_with("llvm.")) continue;
      const bool is_kept = std::ranges::find(kept, value) != kept.end();
      LLVM(SetLinkage)(value, is_kept ? LLVMExternalLinkage : LLVMInternalLinkage);
      LLVM(SetComdat)(value, nullptr);
    }
}

void forget_target(LLVMValueRef function) {
  for (const std::string_view name : {"target-cpu", "target-features", "frame-pointer"})
    LLVM(RemoveStringAttributeAtIndex)
  (function, whole_function, name.data(), static_cast<unsigned>(name.size()));
  for (const char *name : {"noinline", "optnone"})
    LLVM(RemoveEnumAttributeAtIndex)(function, whole_function, attribute_kind(name));
}

/// As a kernel of OpenCL C may be.
bool is_called(LLVMValueRef function) {
  return !LLVM(IsDeclaration)(function) &&
         std::ranges::any_of(users(function), [&](LLVMValueRef user) {
           return callee_name(user) == name_of(function);
         });
}

/// Whether a call is left that can be inlined, as when a pointer to a function has become known.
bool has_call_to_inline(LLVMModuleRef module) {
  return std::ranges::any_of(functions(module), [](LLVMValueRef function) {
    const auto is_recursion = [&](LLVMValueRef call) {
      return callee_name(call) == name_of(function);
    };
    return is_called(function) && std::ranges::none_of(instructions(function), is_recursion);
  });
}

/// As in asm volatile("" ::: "memory"), which only a compiler reads.
bool is_empty_assembly(LLVMValueRef instruction) {
  if (!LLVM(IsACallInst)(instruction)) return false;
  LLVMValueRef callee = LLVM(GetCalledValue)(instruction);
  return LLVM(IsAInlineAsm)(callee) && text_of(callee).find(" \"\", ") != std::string::npos &&
         LLVM(GetTypeKind)(LLVM(TypeOf)(instruction)) == LLVMVoidTypeKind;
}

/// A value is called after the variable that it is stored in, since that is about to go.
void pass_name_on(LLVMValueRef store) {
  LLVMValueRef value = LLVM(GetOperand)(store, 0);
  LLVMValueRef variable = LLVM(GetOperand)(store, 1);
  if (!LLVM(IsAAllocaInst)(variable) || !LLVM(IsAInstruction)(value) ||
      LLVM(IsAAllocaInst)(value) || !LLVM(InstructionGetDebugLoc)(store))
    return;
  const std::string name = std::string(name_of(variable)) + '.';
  if (!name.starts_with("retval")) LLVM(SetValueName2)(value, name.data(), name.size());
}

} // namespace

void inline_everything(LLVMModuleRef module, const Values &kept, bool debug) {
  keep_only(module, kept);
  for (LLVMValueRef function : functions(module)) {
    forget_target(function);
    if (LLVM(GetLinkage)(function) == LLVMInternalLinkage || is_called(function))
      add_attribute(function, "alwaysinline");
    for (LLVMValueRef instruction : instructions(function))
      if (is_empty_assembly(instruction) ||
          (!debug && callee_name(instruction).starts_with("llvm.dbg.")))
        LLVM(InstructionEraseFromParent)(instruction);
      else if (LLVM(IsAStoreInst)(instruction))
        pass_name_on(instruction);
  }
  const std::string tidy = debug ? "" : "function(lower-expect,sroa,early-cse,simplifycfg),";
  const std::string round = "always-inline,globaldce," + tidy + "globaldce";
  run_passes(module, "globaldce," + tidy + round);
  for (int depth = 0; depth < deepest_pointer_call && has_call_to_inline(module); ++depth)
    run_passes(module, round);
}

} // namespace ga::frontend
