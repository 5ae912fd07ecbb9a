#include "frontend/host/machine.hpp"

#include "backends/entry.hpp"
#include "frontend/clang.hpp"

#include <algorithm>

namespace ga::frontend::host {
namespace {

constexpr const char *triple = "x86_64-unknown-linux-gnu";

LLVMTargetRef x86() {
  static LLVMTargetRef target = [] {
    for (const char *part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter"})
      reinterpret_cast<void (*)()>(
          need_in_llvm(fmt::format("LLVMInitializeX86{}", part).c_str()))();
    return LLVM(GetTargetFromName)("x86-64");
  }();
  return target;
}

void rename_pass(std::string &passes, std::string_view name, std::string_view to) {
  for (size_t at = 0; (at = passes.find(name, at)) != std::string::npos; at += to.size())
    passes.replace(at, name.size(), to);
}

} // namespace

Machine::Machine(LLVMModuleRef module, const std::string &architecture, bool optimises)
    : module_(module),
      native_(LLVM(CreateTargetMachine)(x86(), triple, architecture.c_str(), "",
                                        optimises ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                                        LLVMRelocPIC, LLVMCodeModelSmall)),
      has_avx2_(architecture >= "x86-64-v3") {
  LLVM(SetTarget)(module, triple);
  const std::unique_ptr<std::remove_pointer_t<LLVMTargetDataRef>, void (*)(LLVMTargetDataRef)>
      layout(LLVM(CreateTargetDataLayout)(native_.get()), LLVM(DisposeTargetData));
  LLVM(SetModuleDataLayout)(module, layout.get());
}

void Machine::run(const Values &chosen, std::string passes) const {
  if (chosen.empty()) return;
  // Left to itself, it ends the process when a second round would have found more to do.
  if (clang().version >= 18) rename_pass(passes, "instcombine", "instcombine<no-verify-fixpoint>");
  if (clang().version >= 19) rename_pass(passes, "lowerswitch", "lower-switch");
  Values others = functions(module_);
  std::erase_if(others, [&](Value function) {
    return LLVM(IsDeclaration)(function) || std::ranges::find(chosen, function) != chosen.end();
  });
  for (Value function : others) add_attribute(function, "optnone");
  run_passes(module_, "function(" + passes + ")", native_.get());
  for (Value function : others)
    LLVM(RemoveEnumAttributeAtIndex)(function, whole_function, attribute_kind("optnone"));
}

void Machine::inline_calls() const {
  run_passes(module_, "always-inline,globaldce", native_.get());
}

std::string Machine::object_file() const {
  // So that a large frame cannot step over the stack's guard.
  LLVMAttributeRef probes =
      text_attribute(LLVM(GetModuleContext)(module_), "probe-stack", "inline-asm");
  for (Value function : functions(module_))
    if (!LLVM(IsDeclaration)(function)) LLVM(AddAttributeAtIndex)(function, whole_function, probes);
  verify(module_);
  char *problem = nullptr;
  LLVMMemoryBufferRef made = nullptr;
  if (LLVM(TargetMachineEmitToMemoryBuffer)(native_.get(), module_, LLVMObjectFile, &problem,
                                            &made))
    plugin::fail(GA_IMPL_ERROR, "LLVM cannot make the kernels' code: {}", Message(problem).get());
  const Owned<LLVMMemoryBufferRef> buffer(made);
  return {LLVM(GetBufferStart)(made), LLVM(GetBufferSize)(made)};
}

} // namespace ga::frontend::host
