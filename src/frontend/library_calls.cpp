#include "frontend/library_calls.hpp"

#include "backends/cuda_types.hpp"

namespace ga::frontend {

LibraryCalls::Spot LibraryCalls::spot_of(LLVMValueRef instruction) {
  LLVMMetadataRef at = LLVM(InstructionGetDebugLoc)(instruction);
  if (!at) return {};
  return {LLVM(DILocationGetScope)(at), LLVM(DILocationGetLine)(at), LLVM(DILocationGetColumn)(at)};
}

// The library's functions have no debug information, so their code takes the place of the call.
// A macro gives all its calls one place, and the outermost is made last.
LibraryCalls::LibraryCalls(LLVMModuleRef module) {
  for (LLVMValueRef function : functions(module))
    if (LLVM(GetSubprogram)(function))
      for (LLVMValueRef instruction : instructions(function))
        if (const std::string_view callee = callee_name(instruction);
            !callee.empty() && !callee.starts_with("llvm.") &&
            !LLVM(GetSubprogram)(LLVM(GetCalledValue)(instruction)))
          symbols_[spot_of(instruction)] = callee;
}

std::string LibraryCalls::name_at(LLVMValueRef instruction) const {
  const auto found = symbols_.find(spot_of(instruction));
  if (found == symbols_.end()) return "";
  const std::string whole = plugin::source_name(found->second);
  std::string_view name = whole;
  if (name.ends_with('>')) name = plugin::split_last_list(name).first;
  return std::string(name.substr(name.find_last_of(" :") + 1));
}

} // namespace ga::frontend
