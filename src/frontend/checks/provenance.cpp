#include "frontend/checks/provenance.hpp"

#include <algorithm>
#include <map>

namespace ga::frontend::checks {
namespace {

LLVMValueRef operand_of(LLVMValueRef user, unsigned index) { return LLVM(GetOperand)(user, index); }

bool is_mask(LLVMValueRef value, bool is_negative) {
  return LLVM(IsAConstantInt)(value) && LLVM(GetIntTypeWidth)(LLVM(TypeOf)(value)) <= 64 &&
         (LLVM(ConstIntGetSExtValue)(value) < 0) == is_negative;
}

/// A value as a number plus the addresses of some pointers, each with a factor.
class AddressSum {
public:
  explicit AddressSum(LLVMValueRef value) { add(value, 1); }

  /// Null unless it is one address.
  LLVMValueRef single() const {
    const bool is_one = steps_ < most_steps && factors_.size() == 1;
    return is_one && factors_.begin()->second == 1 ? factors_.begin()->first : nullptr;
  }
  bool subtracts(LLVMValueRef pointer) const {
    return factors_.contains(pointer) && factors_.at(pointer) < 0;
  }

private:
  /// A value that is used twice is visited twice.
  static constexpr int most_steps = 256;

  void add(LLVMValueRef value, int factor) {
    if (++steps_ >= most_steps) return;
    switch (const LLVMOpcode code = opcode_of(value)) {
    case LLVMPtrToInt:
      value = base_of(operand_of(value, 0));
      if (opcode_of(value) == LLVMIntToPtr) return add(operand_of(value, 0), factor);
      if (!LLVM(IsNull)(value) && (factors_[value] += factor) == 0) factors_.erase(value);
      return;
    case LLVMAdd:
    case LLVMSub:
      add(operand_of(value, 0), factor);
      return add(operand_of(value, 1), code == LLVMAdd ? factor : -factor);
    // These round an address, or add to one that is round.
    case LLVMAnd:
    case LLVMOr:
      if (is_mask(operand_of(value, 1), code == LLVMAnd)) add(operand_of(value, 0), factor);
      return;
    default: return;
    }
  }

  std::map<LLVMValueRef, int> factors_;
  int steps_ = 0;
};

/// The p of an offset from `base` that has `p - base` in it, or null.
LLVMValueRef reached_by_difference(LLVMValueRef step, LLVMValueRef base) {
  if (opcode_of(step) != LLVMGetElementPtr || LLVM(GetNumOperands)(step) != 2) return nullptr;
  LLVMValueRef offset = operand_of(step, 1);
  if (opcode_of(offset) == LLVMSDiv) offset = operand_of(offset, 0);
  if (opcode_of(offset) != LLVMSub || !AddressSum(offset).subtracts(base)) return nullptr;
  return AddressSum(operand_of(offset, 0)).single();
}

} // namespace

LLVMValueRef source_of(LLVMValueRef pointer) {
  LLVMValueRef base = base_of(pointer);
  for (; opcode_of(pointer) == LLVMGetElementPtr; pointer = operand_of(pointer, 0))
    if (LLVMValueRef other = reached_by_difference(pointer, base)) return other;
  if (opcode_of(base) != LLVMIntToPtr) return base;
  LLVMValueRef summed = AddressSum(operand_of(base, 0)).single();
  return summed ? summed : base;
}

LLVMValueRef part_of_swapped_word(LLVMValueRef word) {
  if (std::ranges::none_of(users(word), [](LLVMValueRef user) {
        return LLVM(IsAAtomicCmpXchgInst)(user) ||
               callee_name(user).find("cmpxchg") != std::string_view::npos;
      }))
    return nullptr;
  if (opcode_of(word) == LLVMGetElementPtr)
    return opcode_of(operand_of(word, 1)) == LLVMSub ? operand_of(word, 0) : nullptr;
  if (opcode_of(word) != LLVMIntToPtr) return nullptr;
  LLVMValueRef rounded = operand_of(word, 0);
  const bool is_rounded = opcode_of(rounded) == LLVMAnd || opcode_of(rounded) == LLVMSub;
  return is_rounded ? operand_of(rounded, 0) : nullptr;
}

} // namespace ga::frontend::checks
