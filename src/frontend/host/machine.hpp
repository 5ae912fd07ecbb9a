// LLVM's passes and code generator, for one kind of processor.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

class Machine {
public:
  /// It makes the module one for that processor.
  Machine(LLVMModuleRef module, const std::string &architecture, bool optimises);

  bool has_avx2() const { return has_avx2_; }
  /// Runs function passes on these functions alone.
  void run(const Values &chosen, std::string passes) const;
  /// Of the functions that are marked for it. What is then unused goes.
  void inline_calls() const;
  std::string object_file() const;

private:
  LLVMModuleRef module_;
  Owned<LLVMTargetMachineRef> native_;
  bool has_avx2_;
};

} // namespace ga::frontend::host
