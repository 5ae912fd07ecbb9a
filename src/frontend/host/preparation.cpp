#include "frontend/host/preparation.hpp"

#include "frontend/clang.hpp"
#include "frontend/host/arithmetic.hpp"
#include "frontend/host/survey.hpp"

#include <algorithm>

namespace ga::frontend::host {

void refuse_misplaced_integers(const DeviceCode &device, const ga_sink &sink) {
  if (clang().version >= 18) return;
  const std::unique_ptr<std::remove_pointer_t<LLVMTargetDataRef>, void (*)(LLVMTargetDataRef)> ours(
      LLVM(CreateTargetData)("e-i64:64"), LLVM(DisposeTargetData));
  LLVMTargetDataRef theirs = LLVM(GetModuleDataLayout)(device.module.get());
  for (Value function : functions(device.module.get()))
    for (Value instruction : instructions(function)) {
      Values used = operands(instruction);
      used.push_back(instruction);
      for (Value value : used) {
        Type type = opcode_of(value) == LLVMGetElementPtr ? LLVM(GetGEPSourceElementType)(value)
                    : LLVM(IsAAllocaInst)(value)          ? LLVM(GetAllocatedType)(value)
                                                          : nullptr;
        if (type && LLVM(ABISizeOfType)(ours.get(), type) != LLVM(ABISizeOfType)(theirs, type))
          refuse(sink, place_of(instruction),
                 "on cpu0, a struct with padding around an __int128 needs Clang 18 or later");
      }
    }
}

void list_static_variables(DeviceCode &device) {
  for (Value global : globals(device.module.get())) {
    const std::string symbol(name_of(global));
    if (!symbol.starts_with("_ZZ") || LLVM(IsGlobalConstant)(global) ||
        LLVM(GetPointerAddressSpace)(type_of(global)) == shared_space)
      continue;
    LLVM(SetLinkage)(global, LLVMExternalLinkage);
    device.variables.push_back({global, symbol, plugin::source_name(symbol)});
  }
}

void forget_restrict(Code &code, Value function) {
  const Values body = instructions(function);
  if (std::ranges::none_of(body, [](Value instruction) {
        return is_barrier(instruction) || is_warp_exchange(instruction) ||
               is_real_call(instruction) || callee_name(instruction) == "__ga_fence";
      }))
    return;
  for (unsigned i = 1; i <= LLVM(CountParams)(function); ++i)
    LLVM(RemoveEnumAttributeAtIndex)(function, i, attribute_kind("noalias"));
  for (const std::string_view name : {"noalias", "alias.scope"}) {
    const unsigned kind =
        LLVM(GetMDKindIDInContext)(code.context, name.data(), static_cast<unsigned>(name.size()));
    for (Value instruction : body) LLVM(SetMetadata)(instruction, kind, nullptr);
  }
}

void forget_convergence(Value function) {
  const unsigned convergent = attribute_kind("convergent");
  for (Value call : instructions(function)) {
    const std::string_view name = callee_name(call);
    if (!is_math_function(name) && !name.ends_with("_idx") && !name.ends_with("_dim") &&
        name != "__ga_half_to_float" && name != "__ga_float_to_half")
      continue;
    if (is_real_call(call)) continue;
    LLVM(RemoveCallSiteEnumAttribute)(call, whole_function, convergent);
    LLVM(RemoveEnumAttributeAtIndex)(LLVM(GetCalledValue)(call), whole_function, convergent);
  }
}

void forget_alignment(Value function) {
  constexpr unsigned harmless = 8;
  for (Value access : instructions(function))
    if (intrinsic_name(access).starts_with("llvm.mem"))
      for (const LLVMAttributeIndex pointer : {1U, 2U})
        LLVM(RemoveCallSiteEnumAttribute)(access, pointer, attribute_kind("align"));
    else if ((LLVM(IsALoadInst)(access) || LLVM(IsAStoreInst)(access)) &&
             LLVM(GetOrdering)(access) == LLVMAtomicOrderingNotAtomic)
      LLVM(SetAlignment)(access, std::min(LLVM(GetAlignment)(access), harmless));
}

} // namespace ga::frontend::host
