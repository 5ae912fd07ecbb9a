#include "frontend/host/waits.hpp"

#include "frontend/host/shared_memory.hpp"
#include "frontend/host/survey.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>

namespace ga::frontend::host {
namespace {

bool is_atomic_update(Value instruction) {
  return LLVM(IsAAtomicRMWInst)(instruction) || LLVM(IsAAtomicCmpXchgInst)(instruction);
}

bool is_fresh_load(Value instruction) {
  if (!LLVM(IsALoadInst)(instruction)) return false;
  return LLVM(GetVolatile)(instruction) ? !is_local(operand(instruction, 0))
                                        : LLVM(GetOrdering)(instruction) != 0;
}

bool is_field(Value value, Value whole, unsigned field) {
  return opcode_of(value) == LLVMExtractValue && operand(value, 0) == whole &&
         LLVM(GetIndices)(value)[0] == field;
}

/// What a condition is, if that follows from a compare-and-swap's success.
std::optional<bool> after_success(Value condition, Value swap) {
  if (LLVM(IsAConstantInt)(condition)) return !is_constant(condition, 0);
  if (is_field(condition, swap, 1)) return true;
  const auto part = [&](unsigned index) { return after_success(operand(condition, index), swap); };
  const auto decided_by = [&](bool value, unsigned other) {
    return part(0) == value || part(other) == value ? std::optional(value) : std::nullopt;
  };
  switch (opcode_of(condition)) {
  case LLVMAnd: return decided_by(false, 1);
  case LLVMOr: return decided_by(true, 1);
  case LLVMSelect:
    if (is_constant(operand(condition, 2), 0)) return decided_by(false, 1);
    return is_constant(operand(condition, 1), 1) ? decided_by(true, 2) : std::nullopt;
  case LLVMXor:
    if (const auto left = part(0), right = part(1); left && right) return *left != *right;
    return {};
  default: return {};
  }
}

class Loop {
public:
  /// In a graph that is not reducible it stands for the whole function.
  Loop(const FlowGraph &graph, int header) : graph_(graph), header_(header) {}

  bool has(int node) const {
    return node != FlowGraph::none && (!graph_.is_reducible() || graph_.is_in_loop(node, header_));
  }
  bool changes(Value value) const {
    return LLVM(IsAInstruction)(value) && has(graph_.node_of(value));
  }
  int end() const {
    int node = header_;
    while (node < graph_.size() && has(node)) ++node;
    return node;
  }

  /// What one of the header's phis is in the next round. Null for any other value.
  Value next_of(Value phi) const {
    if (!LLVM(IsAPHINode)(phi) || graph_.node_of(phi) != header_) return nullptr;
    Value next = nullptr;
    for (unsigned i = 0; i < LLVM(CountIncoming)(phi); ++i) {
      if (!has(graph_.node_of(LLVM(GetIncomingBlock)(phi, i)))) continue;
      if (next && next != operand(phi, i)) return nullptr;
      next = operand(phi, i);
    }
    return next;
  }

  bool is_counter(Value value) const {
    while (LLVM(IsACastInst)(value)) value = operand(value, 0);
    Value next = LLVM(IsAPHINode)(value) ? next_of(value) : value;
    if (!next || !(LLVM(IsABinaryOperator)(next) || LLVM(IsAGetElementPtrInst)(next))) return false;
    const Values used = operands(next);
    return std::ranges::count_if(used, [&](Value each) { return changes(each); }) == 1 &&
           std::ranges::any_of(used, [&](Value each) { return next_of(each) == next; });
  }

private:
  const FlowGraph &graph_;
  int header_;
};

/// A loop that expects what it has just seen, and ends when it is right, fails only when another
/// thread has succeeded.
bool only_retries(const FlowGraph &graph, Value swap) {
  const int node = graph.node_of(swap);
  if (!graph.is_reducible() || graph[node].loop == FlowGraph::none) return false;
  const Loop loop(graph, graph[node].loop);
  Value next = loop.next_of(operand(swap, 1));
  Value end = LLVM(GetBasicBlockTerminator)(graph[node].block);
  if (!next || !is_field(next, swap, 0) || !LLVM(IsABranchInst)(end) || !LLVM(IsConditional)(end))
    return false;
  const std::optional<bool> is_true = after_success(LLVM(GetCondition)(end), swap);
  return is_true && !loop.has(graph.node_of(LLVM(GetSuccessor)(end, !*is_true)));
}

/// A counter that hands out work moves on by itself, but a semaphore's step is taken back.
bool only_counts(const Loop &loop, const Values &body, Value atomic) {
  const LLVMAtomicRMWBinOp operation = LLVM(GetAtomicRMWBinOp)(atomic);
  Value step = operand(atomic, 1);
  return (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub) &&
         !is_constant(step, 0) && !loop.changes(step) &&
         std::ranges::none_of(body, [&](Value other) {
           return other != atomic && is_atomic_update(other) &&
                  operand(other, 0) == operand(atomic, 0);
         });
}

/// With the values themselves, all that the loop computes from them, also by way of memory.
std::unordered_set<Value> results_of(Values pending, const Loop &loop, const Values &body) {
  std::unordered_set<Value> results;
  while (!pending.empty()) {
    Value value = pending.back();
    pending.pop_back();
    if (!loop.changes(value) || !results.insert(value).second) continue;
    std::ranges::copy(users(value), std::back_inserter(pending));
    if (!LLVM(IsAStoreInst)(value)) continue;
    std::ranges::copy_if(body, std::back_inserter(pending), [&](Value load) {
      return LLVM(IsALoadInst)(load) && may_overlap(operand(load, 0), operand(value, 1));
    });
  }
  return results;
}

bool may_wait(const FlowGraph &graph, int header, const WaitRules &rules) {
  const Loop loop(graph, header);
  Values body;
  for (int node = graph.is_reducible() ? header : 0, end = loop.end(); node < end; ++node)
    std::ranges::copy(instructions(graph[node].block), std::back_inserter(body));
  // A fence makes a GPU load again what is not volatile.
  const bool has_fence = std::ranges::any_of(body, LLVM(IsAFenceInst));
  Values polls;
  std::ranges::copy_if(body, std::back_inserter(polls), [&](Value instruction) {
    switch (opcode_of(instruction)) {
    case LLVMLoad: return has_fence || is_fresh_load(instruction);
    case LLVMAtomicRMW: return !rules.follows_values || !only_counts(loop, body, instruction);
    case LLVMAtomicCmpXchg: return !only_retries(graph, instruction);
    default: return rules.calls_may_poll && is_real_call(instruction);
    }
  });
  if (polls.empty() || !rules.follows_values) return !polls.empty();
  const std::unordered_set<Value> results = results_of(polls, loop, body);
  if (Value bound = bound_of_loop(graph, header))
    if (!loop.changes(bound) || (LLVM(IsALoadInst)(bound) && !results.contains(bound)))
      return false;
  return std::ranges::any_of(results, LLVM(IsATerminatorInst));
}

} // namespace

bool may_poll(Value function) {
  return std::ranges::any_of(instructions(function), [](Value instruction) {
    return is_fresh_load(instruction) || is_atomic_update(instruction) ||
           LLVM(IsAFenceInst)(instruction);
  });
}

Value bound_of_loop(const FlowGraph &graph, int header) {
  if (!graph.is_reducible()) return nullptr;
  const Loop loop(graph, header);
  std::vector<int> exits;
  for (int node = header, end = loop.end(); node < end; ++node)
    if (!std::ranges::all_of(graph[node].successors, [&](int to) { return loop.has(to); }))
      exits.push_back(node);
  const auto is_other_latch = [&](int from) { return from >= header && from != exits[0]; };
  if (exits.size() != 1 ||
      (exits[0] != header && std::ranges::any_of(graph[header].predecessors, is_other_latch)))
    return nullptr;
  Value end = LLVM(GetBasicBlockTerminator)(graph[exits[0]].block);
  if (!LLVM(IsABranchInst)(end) || !LLVM(IsAICmpInst)(LLVM(GetCondition)(end))) return nullptr;
  const Values sides = operands(LLVM(GetCondition)(end));
  return loop.is_counter(sides[0]) ? sides[1] : loop.is_counter(sides[1]) ? sides[0] : nullptr;
}

std::vector<std::pair<int, int>> spins_of(const FlowGraph &graph, const WaitRules &rules) {
  std::vector<std::pair<int, int>> spins;
  for (int from = 0; from < graph.size(); ++from)
    for (const int to : graph[from].successors)
      if (to <= from && may_wait(graph, to, rules)) spins.emplace_back(from, to);
  return spins;
}

} // namespace ga::frontend::host
