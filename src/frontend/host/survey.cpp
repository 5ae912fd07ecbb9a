#include "frontend/host/survey.hpp"

#include "frontend/host/arithmetic.hpp"
#include "frontend/host/shared_memory.hpp"
#include "frontend/host/sites.hpp"

#include <algorithm>

namespace ga::frontend::host {
namespace {

/// Null for anything but a load, a store or an atomic.
Value address_of(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMStore: return operand(instruction, 1);
  case LLVMLoad:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return operand(instruction, 0);
  default: return nullptr;
  }
}

bool is_local(Value address) {
  return std::ranges::all_of(origins_of(address),
                             [](Value origin) { return LLVM(IsAAllocaInst)(origin); });
}

bool writes_for_others(Value instruction) {
  if (intrinsic_name(instruction).starts_with("llvm.mem"))
    return !is_local(operand(instruction, 0));
  Value address = address_of(instruction);
  return address && !LLVM(IsALoadInst)(instruction) && !is_local(address);
}

/// Whether a loop might repeat it until another thread has changed its result.
bool may_poll(Value instruction, const std::function<bool(Value)> &changes_in_loop) {
  switch (opcode_of(instruction)) {
  case LLVMLoad:
    return LLVM(GetVolatile)(instruction) ? !is_local(operand(instruction, 0))
                                          : LLVM(GetOrdering)(instruction) != 0;
  // A counter that hands out work moves on by itself.
  case LLVMAtomicRMW:
    return LLVM(GetAtomicRMWBinOp)(instruction) != LLVMAtomicRMWBinOpAdd ||
           !is_constant(operand(instruction, 1), 1);
  // A loop that expects what it has just seen fails only when another thread has succeeded.
  case LLVMAtomicCmpXchg:
    return !LLVM(IsAPHINode)(operand(instruction, 1)) || !changes_in_loop(operand(instruction, 1));
  default: return is_real_call(instruction);
  }
}

bool may_wait(const FlowGraph &graph, int header, bool trusts_values) {
  const auto is_inside = [&](int node) {
    return node != FlowGraph::none && (!graph.is_reducible() || graph.is_in_loop(node, header));
  };
  const auto changes = [&](Value value) { return is_inside(graph.node_of(value)); };
  Values pending;
  for (int node = graph.is_reducible() ? header : 0; node < graph.size() && is_inside(node); ++node)
    std::ranges::copy(instructions(graph[node].block), std::back_inserter(pending));
  // A fence makes a GPU load again what is not volatile.
  const bool has_fence = std::ranges::any_of(pending, LLVM(IsAFenceInst));
  std::erase_if(pending, [&](Value instruction) {
    return !may_poll(instruction, changes) && !(has_fence && LLVM(IsALoadInst)(instruction));
  });
  if (!pending.empty() && !trusts_values) return true;
  for (std::unordered_set<Value> seen; !pending.empty();) {
    Value value = pending.back();
    pending.pop_back();
    if (LLVM(IsATerminatorInst)(value)) return true;
    for (Value user : users(value))
      if (changes(user) && seen.insert(user).second) pending.push_back(user);
  }
  return false;
}

size_t steps_of(Value instruction) {
  constexpr size_t unknown = 0;
  const std::string_view name = callee_name(instruction);
  if (is_real_call(instruction) || name == "__ga_printf" || name == "__ga_malloc") return unknown;
  if (intrinsic_name(instruction).starts_with("llvm.mem")) {
    Value size = operand(instruction, 2);
    return LLVM(IsAConstantInt)(size) ? 8 + LLVM(ConstIntGetZExtValue)(size) : unknown;
  }
  return is_math_function(name) || LLVM(IsAAtomicRMWInst)(instruction) ? 100 : 1;
}

std::vector<bool> nodes_with(const FlowGraph &graph, bool (*test)(Value)) {
  std::vector<bool> found;
  for (int node = 0; node < graph.size(); ++node)
    found.push_back(std::ranges::any_of(instructions(graph[node].block), test));
  return found;
}

/// Along edges that go forward.
std::vector<bool> reached_from(const FlowGraph &graph, int start) {
  std::vector<bool> reached(graph.size());
  reached[start] = true;
  for (int node = start; node < graph.size(); ++node)
    for (const int to : graph[node].successors)
      if (reached[node] && to > node) reached[to] = true;
  return reached;
}

// As in `if (odd) { write(); __syncwarp(); } else { __syncwarp(); read(); }`.
bool exchanges_between_branches(const FlowGraph &graph, const Uniformity &uniformity) {
  const std::vector<bool> exchanges = nodes_with(graph, is_warp_exchange);
  for (int node = 0; node < graph.size(); ++node) {
    if (!exchanges[node] || uniformity.leader(node) == 0) continue;
    const std::vector<bool> reached = reached_from(graph, node);
    for (int other = node + 1; other < graph.size(); ++other)
      if (exchanges[other] && !reached[other] && uniformity.leader(other) != 0 &&
          uniformity.leader(other) != uniformity.leader(node))
        return true;
  }
  return false;
}

// A barrier waits for the threads that return without it, so the rest may read what those wrote.
bool writes_after_skipping_barrier(const FlowGraph &graph, const Uniformity &uniformity) {
  const std::vector<bool> barriers = nodes_with(graph, is_barrier);
  const std::vector<bool> writes = nodes_with(graph, writes_for_others);
  const std::vector<bool> before_barrier = graph.leads_to(barriers);
  int first_partial = 0;
  while (first_partial < graph.size() &&
         !(barriers[first_partial] && uniformity.leader(first_partial) != 0))
    ++first_partial;
  for (int from = 0; from < graph.size(); ++from)
    for (const int to : graph[from].successors) {
      if (!uniformity.parts_at(from) || !before_barrier[from] || before_barrier[to]) continue;
      const std::vector<bool> reached = reached_from(graph, to);
      for (int node = first_partial; node < graph.size(); ++node)
        if (reached[node] && writes[node]) return true;
    }
  return false;
}

} // namespace

bool is_barrier(Value instruction) { return callee_name(instruction) == sited_barrier; }

bool has_barrier(Label block) { return std::ranges::any_of(instructions(block), is_barrier); }

bool is_warp_exchange(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name == "__ga_shuffle" || name == "__ga_ballot" || name == "__ga_sync_warp";
}

bool needs_lockstep(Value instruction) {
  if (LLVM(IsAFenceInst)(instruction)) return true;
  return (LLVM(IsALoadInst)(instruction) || LLVM(IsAStoreInst)(instruction)) &&
         LLVM(GetVolatile)(instruction) && !is_local(address_of(instruction));
}

bool is_real_call(Value instruction) {
  if (!LLVM(IsACallInst)(instruction)) return false;
  Value callee = LLVM(GetCalledValue)(instruction);
  return !LLVM(IsAFunction)(callee) || !LLVM(IsDeclaration)(callee);
}

Survey::Survey(const FlowGraph &graph, bool trusts_values) {
  bool is_bounded = true;
  for (Value instruction : instructions(LLVM(GetBasicBlockParent)(graph[0].block))) {
    has_barriers |= is_barrier(instruction);
    has_warps |= is_warp_exchange(instruction) || needs_lockstep(instruction) ||
                 callee_name(instruction) == "__ga_active_mask";
    has_calls |= is_real_call(instruction);
    is_bounded &= steps_of(instruction) != 0;
    most_steps += steps_of(instruction);
  }
  for (int from = 0; from < graph.size(); ++from)
    for (const int to : graph[from].successors) {
      if (to > from) continue;
      is_bounded = false;
      if (may_wait(graph, to, trusts_values)) spins.emplace_back(from, to);
    }
  if (!is_bounded) most_steps = 0;
}

bool suits_lockstep(const FlowGraph &graph, const Uniformity &uniformity) {
  return graph.is_reducible() && !exchanges_between_branches(graph, uniformity) &&
         !writes_after_skipping_barrier(graph, uniformity);
}

} // namespace ga::frontend::host
