#include "frontend/host/resumption.hpp"

#include "frontend/flow_graph.hpp"

#include <algorithm>
#include <unordered_set>

namespace ga::frontend::host {
namespace {

constexpr int64_t has_ended = -1;

Label block_of(Value instruction) { return LLVM(GetInstructionParent)(instruction); }

struct Pause {
  Value call;
  Label before; ///< It ends with the call, and a branch to the next.
  Label after;
  Label resumption = nullptr;
};

using Predecessors = std::unordered_map<Label, std::vector<Label>>;

Predecessors predecessors_in(Value function) {
  Predecessors all;
  for (Label from : blocks(function))
    for (Label to : successors(from)) all[to].push_back(from);
  return all;
}

/// The head moves, and not the tail, since the phis of later blocks cannot be told of a new one.
void split_after(Code &code, Value call) {
  Label tail = block_of(call);
  Label head = LLVM(InsertBasicBlockInContext)(code.context, tail, "");
  for (Value branch : users(LLVM(BasicBlockAsValue)(tail)))
    for (unsigned i = 0; i < LLVM(GetNumSuccessors)(branch); ++i)
      if (LLVM(GetSuccessor)(branch, i) == tail) LLVM(SetSuccessor)(branch, i, head);
  code.go_to_end(head);
  for (Value moved = nullptr; moved != call;) {
    moved = LLVM(GetFirstInstruction)(tail);
    LLVM(InstructionRemoveFromParent)(moved);
    LLVM(InsertIntoBuilder)(code.builder(), moved);
  }
  code.jump(tail);
}

/// The blocks at whose start the value is still needed.
std::unordered_set<Label> blocks_that_need(Value value, Predecessors &predecessors) {
  std::vector<Label> pending;
  for (Value user : users(value)) {
    if (!LLVM(IsAPHINode)(user)) pending.push_back(block_of(user));
    for (unsigned i = 0; LLVM(IsAPHINode)(user) && i < LLVM(CountIncoming)(user); ++i)
      if (operand(user, i) == value) pending.push_back(LLVM(GetIncomingBlock)(user, i));
  }
  std::unordered_set<Label> needing;
  while (!pending.empty()) {
    Label block = pending.back();
    pending.pop_back();
    if (block == block_of(value) || !needing.insert(block).second) continue;
    pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
  }
  return needing;
}

class Splitter {
public:
  Splitter(Code &code, Value function, Value address, Value gang, Frame &frame)
      : code_(code), function_(function), address_(address), gang_(gang), frame_(frame) {}

  void split() {
    for (Value instruction : instructions(function_))
      if (callee_name(instruction) == suspension) {
        split_after(code_, instruction);
        pauses_.push_back({instruction, block_of(instruction), nullptr});
      } else if (LLVM(IsAReturnInst)(instruction)) {
        code_.go_before(instruction);
        code_.store(Code::number(code_.i32, has_ended), address_);
      }
    for (Pause &pause : pauses_) pause.after = successors(pause.before)[0];

    Predecessors predecessors = predecessors_in(function_);
    std::vector<std::pair<Value, std::vector<Pause *>>> crossing;
    for (Value value : instructions(function_)) {
      if (LLVM(IsAAllocaInst)(value)) continue;
      const std::unordered_set<Label> needing = blocks_that_need(value, predecessors);
      std::vector<Pause *> crossed;
      for (Pause &pause : pauses_)
        if (needing.contains(pause.after)) crossed.push_back(&pause);
      if (!crossed.empty()) crossing.emplace_back(value, crossed);
    }

    add_dispatch();
    Values variables;
    for (const auto &[value, crossed] : crossing) variables.push_back(carry(value, crossed));
    for (size_t i = 0; i < crossing.size(); ++i)
      read_from_variable(crossing[i].first, variables[i]);
  }

private:
  void add_dispatch() {
    Label start = LLVM(GetEntryBasicBlock)(function_);
    code_.go_to_end(LLVM(InsertBasicBlockInContext)(code_.context, start, ""));
    for (Value instruction : instructions(start))
      if (LLVM(IsAAllocaInst)(instruction)) {
        LLVM(InstructionRemoveFromParent)(instruction);
        LLVM(InsertIntoBuilder)(code_.builder(), instruction);
      }
    Label ended = code_.new_label();
    Value dispatch = LLVM(BuildSwitch)(code_.builder(), code_.load(code_.i32, address_), ended, 0);
    LLVM(AddCase)(dispatch, Code::number(code_.i32, 0), start);
    code_.go_to_end(ended);
    LLVM(BuildRet)(code_.builder(), Code::number(code_.i32, 0));
    int64_t count = 0;
    for (Pause &pause : pauses_) {
      Value state = Code::number(code_.i32, ++count);
      LLVM(InstructionEraseFromParent)(LLVM(GetBasicBlockTerminator)(pause.before));
      code_.go_to_end(pause.before);
      code_.store(state, address_);
      LLVM(BuildRet)(code_.builder(), operand(pause.call, 0));
      LLVM(InstructionEraseFromParent)(pause.call);
      pause.resumption = code_.new_label();
      LLVM(AddCase)(dispatch, state, pause.resumption);
      code_.go_to_end(pause.resumption);
      code_.jump(pause.after);
    }
  }

  /// Lists the instructions that give the value from the parameters, each after its operands.
  bool find_recipe(Value value, Values &recipe, bool &is_gangs_own, int depth = 0) const {
    constexpr size_t longest = 24;
    is_gangs_own |= value == gang_ || value == address_;
    if (!LLVM(IsAInstruction)(value) || std::ranges::find(recipe, value) != recipe.end())
      return true;
    const LLVMOpcode opcode = opcode_of(value);
    if (!is_computation(value) && opcode != LLVMInsertElement && opcode != LLVMShuffleVector &&
        !(opcode == LLVMLoad && code_.is_fixed(value)))
      return false;
    if (recipe.size() + depth >= longest) return false;
    for (Value used : operands(value))
      if (!find_recipe(used, recipe, is_gangs_own, depth + 1)) return false;
    recipe.push_back(value);
    return true;
  }

  /// Empty if it is cheaper to keep the value. What all gangs share is worked out once for a block.
  Values recipe_for(Value value) const {
    Values recipe;
    bool is_gangs_own = false;
    if (!find_recipe(value, recipe, is_gangs_own)) return {};
    const size_t worth = kind_of(type_of(value)) == LLVMVectorTypeKind ? 6 : 3;
    return !is_gangs_own || recipe.size() <= worth ? recipe : Values();
  }

  Value follow(const Values &recipe) {
    std::unordered_map<Value, Value> copies;
    for (Value step : recipe) {
      Values used = operands(step);
      for (Value &each : used)
        if (copies.contains(each)) each = copies[each];
      copies[step] = code_.insert_copy(step, used);
    }
    return copies[recipe.back()];
  }

  void go_after(Value value) {
    Value next = LLVM(GetNextInstruction)(value);
    while (LLVM(IsAPHINode)(next)) next = LLVM(GetNextInstruction)(next);
    code_.go_before(next);
  }

  /// Gives the variable that has the value again after each of the pauses.
  Value carry(Value value, const std::vector<Pause *> &crossed) {
    Type type = type_of(value);
    const Values recipe = recipe_for(value);
    const auto alignment = static_cast<unsigned>(std::min<size_t>(code_.alignment_of(type), 32));
    const size_t place = recipe.empty() ? frame_.add(code_.size_of(type), alignment) : 0;
    go_after(value);
    Value variable = code_.variable(type);
    if (recipe.empty()) code_.store(value, code_.offset(address_, place), alignment);
    for (const Pause *pause : crossed) {
      code_.go_before(LLVM(GetBasicBlockTerminator)(pause->resumption));
      code_.store(recipe.empty() ? code_.load(type, code_.offset(address_, place), alignment)
                                 : follow(recipe),
                  variable);
    }
    return variable;
  }

  void read_from_variable(Value value, Value variable) {
    // A phi must have one value for all its edges from a block.
    std::unordered_map<Label, Value> at_end;
    for (Value user : users(value))
      for (unsigned i = 0; i < static_cast<unsigned>(LLVM(GetNumOperands)(user)); ++i) {
        if (operand(user, i) != value) continue;
        Label from = LLVM(IsAPHINode)(user) ? LLVM(GetIncomingBlock)(user, i) : nullptr;
        if (!from || !at_end.contains(from)) {
          code_.go_before(from ? LLVM(GetBasicBlockTerminator)(from) : user);
          at_end[from] = code_.load(type_of(value), variable);
        }
        LLVM(SetOperand)(user, i, at_end[from]);
      }
    go_after(value);
    code_.store(value, variable);
  }

  Code &code_;
  Value function_, address_, gang_;
  Frame &frame_;
  std::vector<Pause> pauses_;
};

} // namespace

size_t Frame::add(size_t bytes, size_t alignment) {
  const size_t start = (end_ + alignment - 1) / alignment * alignment;
  alignment_ = std::max(alignment_, alignment);
  end_ = start + bytes;
  return start;
}

size_t Frame::size() const { return (end_ + alignment_ - 1) / alignment_ * alignment_; }

void split_at_barriers(Code &code, Value function, Value address, Value gang, Frame &frame) {
  Splitter(code, function, address, gang, frame).split();
}

} // namespace ga::frontend::host
