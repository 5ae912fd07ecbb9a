#include "frontend/reach.hpp"

#include "frontend/accesses.hpp"

#include <algorithm>
#include <climits>

namespace ga::frontend {
namespace {

ga_reach reach_of(LLVMValueRef origin, bool writes) {
  if (LLVM(IsAGlobalVariable)(origin)) {
    if (address_space_of(origin) == shared_space || LLVM(IsGlobalConstant)(origin))
      return GA_REACH_ARGUMENTS;
    return writes ? GA_REACH_WRITES_VARIABLES : GA_REACH_READS_VARIABLES;
  }
  const bool is_nothing = LLVM(IsNull)(origin) || LLVM(IsUndef)(origin);
  return is_nothing || LLVM(IsAArgument)(origin) || is_private(origin) ? GA_REACH_ARGUMENTS
                                                                       : GA_REACH_ANYWHERE;
}

bool calls_a_function(LLVMValueRef instruction) {
  if (!LLVM(IsACallInst)(instruction)) return false;
  LLVMValueRef callee = LLVM(GetCalledValue)(instruction);
  return !LLVM(IsAFunction)(callee) || !LLVM(IsDeclaration)(callee);
}

} // namespace

void find_reach(Kernel &kernel) {
  ga_reach reach = GA_REACH_ARGUMENTS;
  size_t written = 0;
  const Values code = instructions(kernel.function);
  for (LLVMValueRef instruction : code)
    for (const Access &access : accesses_of(instruction))
      for (LLVMValueRef origin : origins_of(access.pointer)) {
        const bool writes = access.kind != Access::Kind::read;
        reach = std::max(reach, reach_of(origin, writes));
        if (writes && LLVM(IsAArgument)(origin) && position_of(origin) < sizeof written * CHAR_BIT)
          written |= size_t{1} << position_of(origin);
      }
  if (reach != GA_REACH_ANYWHERE && std::ranges::any_of(code, calls_a_function)) return;
  kernel.reach = reach;
  if (reach != GA_REACH_ANYWHERE) kernel.unwritten = ~written;
}

} // namespace ga::frontend
