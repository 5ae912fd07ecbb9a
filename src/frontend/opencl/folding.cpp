#include "frontend/opencl/folding.hpp"

#include "frontend/opencl/origins.hpp"

#include <algorithm>
#include <unordered_map>

namespace ga::frontend::opencl {
namespace {

/// The number of the block's effects that precede a statement, or this.
constexpr int anywhere = -1;

/// The front end calls a value "name." after the variable that it was stored in.
bool has_users_name(Value value) {
  const std::string_view name = name_of(value);
  const size_t dot = name.find('.');
  return dot != name.npos && !name.starts_with("__") &&
         name.substr(dot + 1, 1).find_first_not_of(".0123456789") == name.npos;
}

bool tells_position(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name == "__ga_thread_idx" || name == "__ga_block_idx" || name == "__ga_block_dim" ||
         name == "__ga_grid_dim";
}

bool costs_nothing(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMGetElementPtr:
  case LLVMAddrSpaceCast:
  case LLVMFreeze:
  case LLVMSExt:
  case LLVMZExt:
  case LLVMExtractElement:
  case LLVMInsertElement:
  case LLVMShuffleVector:
  case LLVMExtractValue:
  case LLVMInsertValue: return true;
  case LLVMFPExt: return std::ranges::all_of(users(instruction), only_prints);
  default: return tells_position(instruction);
  }
}

bool is_plain_number(Type type) {
  return is_single(type) &&
         (LLVM(GetTypeKind)(type) != LLVMIntegerTypeKind || LLVM(GetIntTypeWidth)(type) == 1 ||
          (LLVM(GetIntTypeWidth)(type) >= 8 && LLVM(GetIntTypeWidth)(type) % 8 == 0 &&
           element_of(type)));
}

/// Whether it becomes one statement, which names each operand once.
bool is_one_statement(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMStore: return is_plain_number(type_of(operand(instruction, 0)));
  case LLVMBr: return true;
  case LLVMSwitch: return false;
  default: return !has_effect(instruction) && is_plain_number(type_of(instruction));
  }
}

} // namespace

bool has_effect(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMLoad:
    return LLVM(GetVolatile)(instruction) ||
           LLVM(GetOrdering)(instruction) != LLVMAtomicOrderingNotAtomic;
  case LLVMStore:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
  case LLVMFence: return true;
  case LLVMCall: {
    const std::string_view name = callee_name(instruction);
    if (is_void(type_of(instruction))) return !name.starts_with("llvm.lifetime.");
    for (const std::string_view effect : {"__ga_barrier_count", "__ga_shuffle", "__ga_ballot",
                                          "__ga_active_mask", "__ga_printf", "__ga_clock"})
      if (name == effect) return true;
    return !name.starts_with("llvm.") && !name.starts_with("__ga_");
  }
  default: return false;
  }
}

std::vector<Block> reading_blocks(Value user, Value value) {
  if (!LLVM(IsAPHINode)(user)) return {block_of(user)};
  std::vector<Block> found;
  for (unsigned i = 0; i < LLVM(CountIncoming)(user); ++i)
    if (LLVM(GetIncomingValue)(user, i) == value) found.push_back(LLVM(GetIncomingBlock)(user, i));
  return found;
}

std::unordered_set<Value> folded_instructions(Value function) {
  std::unordered_set<Value> folded;
  for (Block block : blocks(function)) {
    const Values code = instructions(block);
    const auto all_effects = static_cast<int>(std::ranges::count_if(code, has_effect));
    int effects = all_effects;
    std::unordered_map<Value, int> written_at;
    for (auto at = code.rbegin(); at != code.rend(); ++at) {
      Value instruction = *at;
      effects -= has_effect(instruction) ? 1 : 0;
      const Values readers = users(instruction);
      int used_at = anywhere;
      if (readers.size() == 1 && reading_blocks(readers[0], instruction) == std::vector{block})
        used_at = LLVM(IsAPHINode)(readers[0]) ? all_effects : written_at[readers[0]];
      const LLVMOpcode opcode = opcode_of(instruction);
      const bool fits_once = used_at != anywhere && is_one_statement(instruction) &&
                             !has_effect(instruction) && !is_pointer(type_of(instruction)) &&
                             opcode != LLVMPHI && (opcode != LLVMLoad || used_at == effects);
      const bool is_assigned = used_at != anywhere && LLVM(IsAPHINode)(readers[0]);
      if ((is_assigned || !has_users_name(instruction)) &&
          (fits_once || costs_nothing(instruction))) {
        folded.insert(instruction);
        written_at[instruction] = is_single(type_of(instruction)) ? used_at : anywhere;
      } else {
        written_at[instruction] = is_one_statement(instruction) ? effects : anywhere;
      }
    }
  }
  return folded;
}

} // namespace ga::frontend::opencl
