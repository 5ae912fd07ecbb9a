#include "frontend/new_parameters.hpp"

#include "frontend/accesses.hpp"

namespace ga::frontend {
namespace {

void copy_attributes(LLVMValueRef old, unsigned from, LLVMValueRef made, unsigned to) {
  std::vector<LLVMAttributeRef> attributes(LLVM(GetAttributeCountAtIndex)(old, from));
  if (!attributes.empty()) LLVM(GetAttributesAtIndex)(old, from, attributes.data());
  for (LLVMAttributeRef attribute : attributes) LLVM(AddAttributeAtIndex)(made, to, attribute);
}

} // namespace

LLVMValueRef with_parameters(LLVMValueRef old, std::vector<LLVMTypeRef> types) {
  LLVMModuleRef module = LLVM(GetGlobalParent)(old);
  const std::string name(name_of(old));
  LLVM(SetValueName2)(old, "", 0);
  LLVMTypeRef nothing = LLVM(VoidTypeInContext)(LLVM(GetModuleContext)(module));
  LLVMValueRef made = LLVM(AddFunction)(
      module, name.c_str(),
      LLVM(FunctionType)(nothing, types.data(), static_cast<unsigned>(types.size()), false));
  copy_attributes(old, whole_function, made, whole_function);
  for (LLVMBasicBlockRef block : blocks(old)) {
    LLVM(RemoveBasicBlockFromParent)(block);
    LLVM(AppendExistingBasicBlock)(made, block);
  }
  LLVM(SetSubprogram)(made, LLVM(GetSubprogram)(old));
  return made;
}

void take_after(LLVMValueRef parameter, LLVMValueRef old) {
  const std::string_view name = name_of(old);
  LLVM(SetValueName2)(parameter, name.data(), name.size());
  copy_attributes(LLVM(GetParamParent)(old), position_of(old) + 1, LLVM(GetParamParent)(parameter),
                  position_of(parameter) + 1);
}

void pass_by_value(LLVMValueRef parameter, LLVMTypeRef type) {
  LLVMValueRef function = LLVM(GetParamParent)(parameter);
  LLVMAttributeRef copied =
      LLVM(CreateTypeAttribute)(LLVM(GetTypeContext)(type), attribute_kind("byval"), type);
  LLVM(AddAttributeAtIndex)(function, position_of(parameter) + 1, copied);
  LLVMTargetDataRef layout = LLVM(GetModuleDataLayout)(LLVM(GetGlobalParent)(function));
  LLVM(SetParamAlignment)(parameter, LLVM(ABIAlignmentOfType)(layout, type));
}

void retire(LLVMValueRef old, LLVMValueRef successor) {
  LLVM(ReplaceAllUsesWith)(old, successor);
  LLVM(DeleteFunction)(old);
}

} // namespace ga::frontend
