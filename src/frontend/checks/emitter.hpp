// Writes the instructions of checks, most of which are calls of the functions in headers/checks.h.
#pragma once

#include "frontend/llvm.hpp"

#include <gpuarray/backend.h>

#include <map>

namespace ga::frontend::checks {

using Value = LLVMValueRef;

class Emitter {
public:
  Emitter(LLVMModuleRef module, const ga_sink &sink);

  /// What follows goes there, and has that instruction's line.
  void go_before(Value instruction);
  void go_after(Value instruction);

  Value word(uint64_t number) const;
  /// Of an integer, which is taken as unsigned, or a pointer.
  Value word(Value value) const;
  /// The word at that index from the pointer.
  Value load(Value pointer, unsigned index) const;
  /// Calls __ga_check_NAME.
  Value call(const std::string &name, Values arguments) const;
  /// Makes the instruction depend on `is_allowed`, and give zeros without it. It is replaced by the
  /// result.
  Value guard(Value instruction, Value is_allowed);

  size_t size_of(LLVMTypeRef type) const;
  /// The number under which the sink has the text.
  uint32_t number_of(const std::string &text);

  LLVMBuilderRef builder() const { return builder_.get(); }
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMTypeRef word_type;
  LLVMTypeRef pointer_type;

private:
  const ga_sink &sink_;
  Builder builder_;
  std::map<std::string, uint32_t> texts_;
};

} // namespace ga::frontend::checks
