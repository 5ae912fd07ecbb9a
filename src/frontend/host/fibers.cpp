#include "frontend/host/fibers.hpp"

#include "frontend/host/survey.hpp"

#include <algorithm>
#include <unordered_set>

namespace ga::frontend::host {
namespace {

/// Null if the instruction needs no other thread.
Value call_for(Code &code, Value instruction, Value step) {
  const std::string_view name = callee_name(instruction);
  const auto given = [&](unsigned index) { return operand(instruction, index); };
  if (is_barrier(instruction)) return code.call("__ga_cpu_barrier", code.i32, {given(0), given(1)});
  if (name == "__ga_shuffle")
    return code.call("__ga_cpu_shuffle", code.i32, {step, given(0), given(1), given(2)});
  if (name == "__ga_ballot" || name == "__ga_sync_warp")
    return code.call("__ga_cpu_ballot", code.i32,
                     {step, given(0), name == "__ga_ballot" ? given(1) : given(0)});
  if (name == "__ga_active_mask") return code.call("__ga_cpu_converge", code.i32, {step});
  return nullptr;
}

void yield_on_edge(Code &code, Label from, Label to) {
  Value end = LLVM(GetBasicBlockTerminator)(from);
  code.go_before(end);
  Value is_taken = Code::number(code.i1, 1);
  if (LLVM(IsABranchInst)(end) && successors(from).size() == 2)
    is_taken = code.compare(LLVMIntEQ, LLVM(GetCondition)(end), int64_t{successors(from)[0] == to});
  code.call("__ga_cpu_spin", code.nothing, {code.resize(is_taken, code.i32)});
}

/// Lanes that skip part of such a loop's round must not run ahead into the next.
std::unordered_set<Value> ends_of_rounds_in_lockstep(const FlowGraph &graph) {
  const auto needs_company = [](Value instruction) {
    return needs_lockstep(instruction) || callee_name(instruction) == "__ga_active_mask";
  };
  std::unordered_set<Value> ends;
  for (int node = 0; graph.is_reducible() && node < graph.size(); ++node) {
    if (std::ranges::none_of(instructions(graph[node].block), needs_company)) continue;
    for (int loop = graph[node].loop; loop != FlowGraph::none; loop = graph[loop].outer_loop)
      for (const int latch : graph[loop].predecessors)
        if (latch >= loop) ends.insert(LLVM(GetBasicBlockTerminator)(graph[latch].block));
  }
  return ends;
}

} // namespace

bool prepare_for_fibers(Code &code, Value function, const WaitRules &rules) {
  const FlowGraph graph(function);
  const std::vector<std::pair<int, int>> spins = spins_of(graph, rules);
  const std::unordered_set<Value> ends_of_rounds = ends_of_rounds_in_lockstep(graph);

  std::vector<Label> order;
  order.reserve(graph.size());
  for (int node = 0; node < graph.size(); ++node) order.push_back(graph[node].block);
  for (Label block : blocks(function))
    if (graph.node_of(block) == FlowGraph::none) order.push_back(block);
  int64_t steps = 0;
  for (Label block : order)
    for (Value instruction : instructions(block)) {
      code.go_before(instruction);
      Value step = Code::number(code.i32, ++steps);
      if (needs_lockstep(instruction) || ends_of_rounds.contains(instruction))
        code.call("__ga_cpu_converge", code.i32, {step});
      else if (Value call = call_for(code, instruction, step))
        replace_and_erase(instruction, call);
    }
  for (const auto &[from, to] : spins) yield_on_edge(code, graph[from].block, graph[to].block);
  return !spins.empty();
}

} // namespace ga::frontend::host
