// Makes each kernel one function, which is what lets pointers be traced and barriers be found.
#pragma once

#include "frontend/llvm.hpp"

namespace ga::frontend {

/// Only `kept` stay external, and what they do not use goes. With `debug`, local variables stay in
/// memory, where a debugger finds them.
void inline_everything(LLVMModuleRef module, const Values &kept, bool debug);

} // namespace ga::frontend
