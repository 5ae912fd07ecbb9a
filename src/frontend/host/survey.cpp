#include "frontend/host/survey.hpp"

#include "frontend/host/arithmetic.hpp"
#include "frontend/host/shared_memory.hpp"
#include "frontend/host/sites.hpp"
#include "frontend/host/waits.hpp"

#include <algorithm>
#include <map>
#include <set>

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

bool writes_for_others(Value instruction) {
  if (intrinsic_name(instruction).starts_with("llvm.mem"))
    return !is_local(operand(instruction, 0));
  Value address = address_of(instruction);
  return address && !LLVM(IsALoadInst)(instruction) && !is_local(address);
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
  found.reserve(graph.size());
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

/// The conditions that part threads on their way to a node, each with the value that it has there.
std::set<std::pair<Value, bool>> conditions_at(const FlowGraph &graph, const Uniformity &uniformity,
                                               int node) {
  std::set<std::pair<Value, bool>> conditions;
  for (; node != 0; node = graph[node].parent) {
    const std::vector<int> &from = graph[node].predecessors;
    if (from.size() != 1 || !uniformity.parts_at(from[0])) continue;
    Value branch = LLVM(GetBasicBlockTerminator)(graph[from[0]].block);
    conditions.emplace(operand(branch, 0), LLVM(GetSuccessor)(branch, 0) == graph[node].block);
  }
  return conditions;
}

// As in `if (odd) { write(); __syncwarp(); } else { __syncwarp(); read(); }`, or with `if (!odd)`.
bool exchanges_between_branches(const FlowGraph &graph, const Uniformity &uniformity) {
  const std::vector<bool> exchanges = nodes_with(graph, is_warp_exchange);
  std::map<int, std::set<std::pair<Value, bool>>> partial;
  for (int node = 0; node < graph.size(); ++node)
    if (exchanges[node] && uniformity.leader(node) != 0)
      partial[node] = conditions_at(graph, uniformity, node);
  for (const auto &[node, conditions] : partial) {
    const std::vector<bool> reached = reached_from(graph, node);
    for (const auto &[other, others_conditions] : partial) {
      if (other <= node || uniformity.leader(other) == uniformity.leader(node)) continue;
      if (!reached[other]) return true;
      for (const auto &[condition, value] : conditions)
        if (others_conditions.contains({condition, !value})) return true;
    }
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

/// A mask that is worked out names the lanes that are there, as a rule.
bool may_need_absent_lanes(Value instruction) {
  return is_barrier(instruction) ||
         (is_warp_exchange(instruction) && LLVM(IsAConstant)(operand(instruction, 0)));
}

// As in `for (;;) { if (!ready()) continue; __syncthreads(); ... }`.
bool meets_across_rounds(const FlowGraph &graph, const Uniformity &uniformity) {
  const std::vector<bool> meets = nodes_with(graph, may_need_absent_lanes);
  for (int header = 0; header < graph.size(); ++header) {
    if (!graph.is_header(header) || bound_of_loop(graph, header)) continue;
    std::vector<bool> has_not_met(graph.size());
    has_not_met[header] = true;
    bool some_meet = false;
    bool some_go_round = false;
    for (int node = header; node < graph.size() && graph.is_in_loop(node, header); ++node) {
      some_meet |= meets[node] && uniformity.leader(node) != uniformity.leader(header);
      if (!has_not_met[node] || meets[node]) continue;
      for (const int to : graph[node].successors) {
        has_not_met[to] = true;
        some_go_round |= to == header;
      }
    }
    if (some_meet && some_go_round) return true;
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

Survey::Survey(const FlowGraph &graph) {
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
    for (const int to : graph[from].successors) is_bounded &= to > from;
  if (!is_bounded) most_steps = 0;
}

bool suits_lockstep(const FlowGraph &graph, const Uniformity &uniformity) {
  return graph.is_reducible() && !exchanges_between_branches(graph, uniformity) &&
         !writes_after_skipping_barrier(graph, uniformity) &&
         !meets_across_rounds(graph, uniformity);
}

} // namespace ga::frontend::host
