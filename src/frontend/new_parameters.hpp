// A function's type is fixed, so to give a kernel other parameters its body moves into a new one.
#pragma once

#include "frontend/llvm.hpp"

namespace ga::frontend {

/// It has the old one's name, own attributes and body, which still uses the old parameters.
LLVMValueRef with_parameters(LLVMValueRef old, std::vector<LLVMTypeRef> types);

/// Gives a parameter the name and the attributes of one of the old function's.
void take_after(LLVMValueRef parameter, LLVMValueRef old);

/// Makes a pointer stand for a value of that type.
void pass_by_value(LLVMValueRef parameter, LLVMTypeRef type);

/// Once nothing uses the old parameters.
void retire(LLVMValueRef old, LLVMValueRef successor);

} // namespace ga::frontend
