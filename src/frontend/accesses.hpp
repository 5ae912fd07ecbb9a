// The loads and stores of a function, and where their pointers come from.
#pragma once

#include "frontend/llvm.hpp"

namespace ga::frontend {

struct Access {
  enum class Kind { read, write, atomic }; ///< As a ga_access.

  LLVMValueRef instruction;
  LLVMValueRef pointer;
  Kind kind;
  LLVMTypeRef type = nullptr;   ///< Null for a copy or a fill,
  LLVMValueRef bytes = nullptr; ///< which has this instead.
  LLVMValueRef index =
      nullptr; ///< As in OpenCL's vload4, it is this many strides from the pointer.
  size_t stride = 0;
};

/// What its address must be a multiple of.
unsigned alignment_of(const Access &access);

/// A copy has two, and most instructions none.
std::vector<Access> accesses_of(LLVMValueRef instruction);

/// The pointer that this one is an offset or a cast of, or itself if there is none.
LLVMValueRef base_of(LLVMValueRef pointer);

/// The pointers that a phi or a select chooses from, else none.
Values choices_of(LLVMValueRef pointer);

/// All that it may be an offset of: parameters, variables, and pointers that were loaded or
/// computed.
Values origins_of(LLVMValueRef pointer, LLVMValueRef (*find_base)(LLVMValueRef) = base_of);

/// Whether it is a thread's own: a local variable, or a struct that was passed by value.
bool is_private(LLVMValueRef origin);

unsigned address_space_of(LLVMValueRef pointer);
unsigned position_of(LLVMValueRef parameter);

} // namespace ga::frontend
