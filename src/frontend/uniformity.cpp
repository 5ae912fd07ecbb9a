#include "frontend/uniformity.hpp"

#include <algorithm>

namespace ga::frontend {
namespace {

enum class Result { uniform, varying, as_operands };

Result result_of_call(LLVMValueRef call, Uniformity::Group group) {
  using enum Uniformity::Group;
  const std::string_view name = callee_name(call);
  if (name == "__ga_thread_idx")
    return group == row && LLVM(ConstIntGetZExtValue)(LLVM(GetOperand)(call, 0)) != 0
               ? Result::uniform
               : Result::varying;
  if (name.starts_with("__ga_barrier")) return Result::uniform;
  if (name == "__ga_active_mask" || name == "__ga_clock")
    return group == block ? Result::varying : Result::uniform;
  // With one mask for all, they get one answer.
  if (name == "__ga_ballot" && group != block && LLVM(IsAConstant)(LLVM(GetOperand)(call, 0)))
    return Result::uniform;
  for (const std::string_view own : {"ballot", "shuffle", "printf", "malloc", "free"})
    if (name.starts_with("__ga_") && name.substr(5) == own) return Result::varying;
  return name.starts_with("llvm.") || name.starts_with("__ga_") ? Result::as_operands
                                                                : Result::varying;
}

/// The constant in `threadIdx.x OPERATOR constant`, or 0.
uint64_t constant_beside_thread_index(LLVMValueRef value) {
  if (!LLVM(IsABinaryOperator)(value)) return 0;
  LLVMValueRef index = LLVM(GetOperand)(value, 0);
  LLVMValueRef constant = LLVM(GetOperand)(value, 1);
  return callee_name(index) == "__ga_thread_idx" && LLVM(IsNull)(LLVM(GetOperand)(index, 0)) &&
                 LLVM(IsAConstantInt)(constant)
             ? LLVM(ConstIntGetZExtValue)(constant)
             : 0;
}

Result result_of(LLVMValueRef instruction, Uniformity::Group group) {
  if (const uint64_t divisor = divisor_of_thread_index(instruction);
      group == Uniformity::Group::row && divisor != 0 && divisor % Uniformity::row_size == 0)
    return Result::uniform;
  switch (opcode_of(instruction)) {
  case LLVMAlloca:
  case LLVMVAArg:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return Result::varying;
  case LLVMCall: return result_of_call(instruction, group);
  case LLVMLoad:
    return group == Uniformity::Group::block &&
                   (LLVM(GetVolatile)(instruction) ||
                    LLVM(GetOrdering)(instruction) != LLVMAtomicOrderingNotAtomic)
               ? Result::varying
               : Result::as_operands;
  default: return Result::as_operands;
  }
}

} // namespace

uint64_t divisor_of_thread_index(LLVMValueRef value) {
  const uint64_t constant = constant_beside_thread_index(value);
  const LLVMOpcode opcode = opcode_of(value);
  if (opcode == LLVMUDiv || opcode == LLVMSDiv) return constant;
  return (opcode == LLVMLShr || opcode == LLVMAShr) && constant < 32 ? uint64_t{1} << constant : 0;
}

uint64_t modulus_of_thread_index(LLVMValueRef value) {
  const uint64_t constant = constant_beside_thread_index(value);
  const LLVMOpcode opcode = opcode_of(value);
  if (opcode == LLVMURem || opcode == LLVMSRem) return constant;
  return opcode == LLVMAnd && (constant & (constant + 1)) == 0 ? constant + 1 : 0;
}

bool is_only_read(LLVMValueRef pointer, Values &loads) {
  return std::ranges::all_of(users(pointer), [&](LLVMValueRef user) {
    if (LLVM(IsALoadInst)(user)) loads.push_back(user);
    if (LLVM(IsAGetElementPtrInst)(user)) return is_only_read(user, loads);
    return LLVM(IsALoadInst)(user) ||
           (callee_name(user).starts_with("llvm.memcpy") && LLVM(GetOperand)(user, 0) != pointer);
  });
}

Uniformity::Uniformity(const FlowGraph &graph, Group group)
    : graph_(graph), group_(group), leaders_(graph.size()), entering_leaders_(graph.size()),
      parts_(graph.size()), gathers_(graph.size()), thins_(graph.size()) {
  // A struct that is passed by value is each thread's own to change.
  LLVMValueRef function = LLVM(GetBasicBlockParent)(graph[0].block);
  LLVMAttributeIndex index = 0;
  for (LLVMValueRef parameter : parameters(function))
    if (Values loads; LLVM(GetEnumAttributeAtIndex)(function, ++index, attribute_kind("byval")) &&
                      !is_only_read(parameter, loads))
      varying_.insert(parameter);
  for (bool changed = graph.is_reducible(); changed;) {
    changed = false;
    for (int node = 0; node < graph.size(); ++node) changed |= visit(node);
  }
}

bool Uniformity::is_uniform(LLVMValueRef value) const {
  if (!LLVM(IsAInstruction)(value)) return !varying_.contains(value);
  return graph_.is_reducible() && graph_.node_of(value) != FlowGraph::none &&
         !varying_.contains(value);
}

bool Uniformity::all_reach(LLVMBasicBlockRef block) const {
  const int node = graph_.node_of(block);
  return node == 0 || (graph_.is_reducible() && node != FlowGraph::none && leaders_[node] == 0);
}

bool Uniformity::visit(int node) {
  bool changed = false;
  const auto set = [&](std::vector<bool>::reference flag) {
    changed |= !flag;
    flag = true;
  };
  find_leader(node);
  const FlowGraph::Node &here = graph_[node];
  for (LLVMValueRef instruction : instructions(here.block))
    if (!varying_.contains(instruction) && varies(instruction, node))
      changed |= varying_.insert(instruction).second;
  if (here.successors.size() > 1 && varying_.contains(LLVM(GetBasicBlockTerminator)(here.block)))
    set(parts_[node]);
  for (const int to : here.successors) {
    for (int loop = here.loop; loop != FlowGraph::none && !graph_.is_in_loop(to, loop);
         loop = graph_[loop].outer_loop)
      if (parts_[node] || leaders_[node] != leaders_[loop]) set(thins_[loop]);
    const auto goes_back = [&](int from) { return from >= to; };
    if (to <= node && std::ranges::count_if(graph_[to].predecessors, goes_back) > 1 &&
        (parts_[node] || leaders_[node] != leaders_[to]))
      set(gathers_[to]);
  }
  return changed;
}

void Uniformity::find_leader(int node) {
  const FlowGraph::Node &here = graph_[node];
  int leader = FlowGraph::none;
  int edges = 0;
  bool is_together = true;
  for (const int from : here.predecessors) {
    if (from >= node) continue;
    if (leaves_thinning_loop(from, node)) gathers_[node] = true;
    is_together &= !parts_[from] && (++edges == 1 || leader == leaders_[from]);
    leader = leaders_[from];
  }
  const auto comes_before = [&](int from) { return from < node; };
  if (!is_together && std::ranges::count_if(here.predecessors, comes_before) > 1)
    gathers_[node] = true;
  if (here.follows_parent)
    leader = graph_.is_in_loop(node, here.parent) ? leaders_[here.parent]
                                                  : entering_leaders_[here.parent];
  else if (node == 0 || !is_together || gathers_[node])
    leader = node;
  leaders_[node] = thins_[node] ? node : leader;
  // The threads that enter such a loop are more than those of a later round, so they need a name
  // that is no node's.
  entering_leaders_[node] = thins_[node] && leader == node ? graph_.size() + node : leader;
}

bool Uniformity::leaves_thinning_loop(int from, int to) const {
  for (int loop = graph_[from].loop; loop != FlowGraph::none && !graph_.is_in_loop(to, loop);
       loop = graph_[loop].outer_loop)
    if (thins_[loop]) return true;
  return false;
}

bool Uniformity::varies_at(LLVMValueRef value, int node) const {
  if (!LLVM(IsAInstruction)(value)) return varying_.contains(value);
  const int home = graph_.node_of(value);
  return varying_.contains(value) || (home != FlowGraph::none && leaves_thinning_loop(home, node));
}

bool Uniformity::varies(LLVMValueRef instruction, int node) const {
  if (gathers_[node] && LLVM(IsAPHINode)(instruction)) return true;
  const Result result = result_of(instruction, group_);
  if (result != Result::as_operands) return result == Result::varying;
  return std::ranges::any_of(operands(instruction),
                             [&](LLVMValueRef operand) { return varies_at(operand, node); });
}

} // namespace ga::frontend
