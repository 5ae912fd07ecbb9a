#include "frontend/opencl/cooperation.hpp"

#include "frontend/uniformity.hpp"

#include <algorithm>
#include <unordered_set>

namespace ga::frontend::opencl {
namespace {

bool is_warp_call(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name == "__ga_shuffle" || name == "__ga_ballot" || name == "__ga_sync_warp" ||
         name == "__ga_active_mask";
}

bool is_barrier(Value instruction) { return callee_name(instruction).starts_with("__ga_barrier"); }

/// Whether some threads may fail, and so return, while others go on to wait for them.
bool may_fail_apart(const FlowGraph &graph, const Uniformity &uniformity) {
  std::vector<bool> has_wait;
  has_wait.reserve(graph.size());
  for (int node = 0; node < graph.size(); ++node)
    has_wait.push_back(std::ranges::any_of(instructions(graph[node].block), waits));
  const std::vector<bool> comes_to_wait = graph.leads_to(has_wait);
  for (int node = 0; node < graph.size(); ++node) {
    Block block = graph[node].block;
    if (comes_to_wait[node] && std::ranges::any_of(successors(block), is_dead_end) &&
        !(uniformity.all_reach(block) &&
          uniformity.is_uniform(LLVM(GetBasicBlockTerminator)(block))))
      return true;
  }
  return false;
}

/// The pointer of a volatile access to shared memory, or null.
Value volatile_shared(Value instruction, const Objects &objects) {
  const LLVMOpcode opcode = opcode_of(instruction);
  if ((opcode != LLVMLoad && opcode != LLVMStore) || !LLVM(GetVolatile)(instruction))
    return nullptr;
  Value pointer = operand(instruction, opcode == LLVMStore ? 1 : 0);
  const auto is_shared = [](Value object) { return address_space_of(object) == shared_space; };
  return std::ranges::any_of(objects.origins().of(pointer).objects, is_shared) ? pointer : nullptr;
}

/// As in `row[t] += row[t + step]`. Threads that do not keep step run in order, so none of them has
/// yet stored there.
bool is_further_up(Value pointer) {
  if (!LLVM(IsAGetElementPtrInst)(pointer)) return false;
  Value index = operands(pointer).back();
  while (LLVM(IsACastInst)(index)) index = operand(index, 0);
  return opcode_of(index) == LLVMAdd && integer_value(operand(index, 1)).value_or(0) >= 0;
}

/// Code from before __syncwarp stores to volatile shared memory, and with no barrier loads what the
/// warp's other threads stored, or stores over what they loaded.
bool counts_on_lockstep(Value access, const Objects &objects) {
  Value first = volatile_shared(access, objects);
  if (!first || (opcode_of(access) == LLVMLoad && is_further_up(first))) return false;
  // What the thread goes on to store at once is its own to load, too.
  Values own{first};
  for (Value at = access; opcode_of(access) == LLVMStore && at && !waits(at);
       at = LLVM(GetNextInstruction)(at))
    if (opcode_of(at) == LLVMStore) own.push_back(operand(at, 1));
  const Values targets = objects.origins().of(first).objects;
  std::unordered_set<Block> seen;
  for (Values starts{access}; !starts.empty();) {
    Value at = starts.back();
    starts.pop_back();
    for (; at && !waits(at); at = LLVM(GetNextInstruction)(at)) {
      if (Value second = volatile_shared(at, objects);
          second && opcode_of(at) != opcode_of(access) && std::ranges::count(own, second) == 0)
        if (std::ranges::find_first_of(targets, objects.origins().of(second).objects) !=
            targets.end())
          return true;
      if (LLVM(IsATerminatorInst)(at))
        for (Block next : successors(block_of(at)))
          if (seen.insert(next).second) starts.push_back(LLVM(GetFirstInstruction)(next));
    }
  }
  return false;
}

/// On a GPU, calls on the two sides of a branch meet if their masks say so. A vector takes one side
/// after the other.
bool has_calls_side_by_side(const FlowGraph &graph, const Uniformity &uniformity) {
  std::vector<int> nodes;
  for (int node = 0; node < graph.size(); ++node)
    if (!uniformity.all_reach(graph[node].block) &&
        std::ranges::any_of(instructions(graph[node].block), is_warp_call))
      nodes.push_back(node);
  // The nodes are in order, so it is enough that each leads to the next.
  for (size_t i = 1; i < nodes.size(); ++i) {
    std::vector<bool> target(graph.size());
    target[nodes[i]] = true;
    if (!graph.leads_to(std::move(target))[nodes[i - 1]]) return true;
  }
  return false;
}

} // namespace

bool waits(Value instruction) { return is_barrier(instruction) || is_warp_call(instruction); }

bool waits_in_a_branch(Value function) {
  const FlowGraph graph(function);
  const auto only_returns = [&](int node) {
    return LLVM(IsAReturnInst)(LLVM(GetFirstInstruction)(graph[node].block)) != nullptr;
  };
  const auto has_one_way_out = [&](int loop) {
    std::unordered_set<int> ways;
    for (int node = loop; node < graph.size() && graph.is_in_loop(node, loop); ++node)
      for (const int to : graph[node].successors)
        if (!graph.is_in_loop(to, loop) && !only_returns(to)) ways.insert(to);
    return ways.size() <= 1;
  };
  const auto is_only_way_on = [&](int node) {
    const FlowGraph::Node &parent = graph[graph[node].parent];
    return std::ranges::all_of(parent.successors, [&](int to) {
      return to == node || only_returns(to) ||
             (parent.loop != FlowGraph::none && !graph.is_in_loop(to, parent.loop));
    });
  };
  for (int start = 0; start < graph.size(); ++start) {
    if (std::ranges::none_of(instructions(graph[start].block), waits)) continue;
    for (int node = start; node != 0; node = graph[node].parent)
      if (!(graph[node].follows_parent || is_only_way_on(node)) ||
          (graph.is_header(node) && graph.is_in_loop(start, node) && !has_one_way_out(node)))
        return true;
  }
  return false;
}

Cooperation::Cooperation(Value function, const Objects &objects, const LibraryCalls &calls) {
  const FlowGraph graph(function);
  const Uniformity uniformity(graph);
  // PoCL crashes on a loop that has two ways in, and turns give it one.
  takes_turns = !graph.is_reducible() || may_fail_apart(graph, uniformity);
  Value parted_call = nullptr;
  Value parted_mask = nullptr;
  Value access_in_step = nullptr;
  for (Value instruction : instructions(function)) {
    const bool all_reach = uniformity.all_reach(block_of(instruction));
    counts_at_barriers |= callee_name(instruction) == "__ga_barrier_count";
    takes_turns |= is_barrier(instruction) && !all_reach;
    uses_warps |= is_warp_call(instruction);
    if (!parted_call && is_warp_call(instruction) && !all_reach) parted_call = instruction;
    if (!parted_mask && callee_name(instruction) == "__ga_active_mask" && !all_reach)
      parted_call = parted_mask = instruction;
    if (!access_in_step && counts_on_lockstep(instruction, objects)) access_in_step = instruction;
  }
  if (access_in_step) {
    needs_warps = place_of(access_in_step).text() +
                  ": volatile shared memory is written and read with no barrier, which "
                  "counts on a warp's threads keeping step, so it needs real warps";
  } else if (parted_call) {
    const std::string name = calls.name_at(parted_call);
    needs_warps =
        fmt::format("{}: {} is called where not every thread of the block is known to "
                    "come, so it needs real warps",
                    place_of(parted_call).text(), name.empty() ? "a warp's function" : name);
    suits_sub_groups = !takes_turns && !has_calls_side_by_side(graph, uniformity);
    suits_turns = !parted_mask;
  }
}

Cooperation Cooperation::in_turns() const {
  Cooperation other = *this;
  other.needs_warps.clear();
  other.suits_sub_groups = false;
  other.takes_turns = true;
  return other;
}

} // namespace ga::frontend::opencl
