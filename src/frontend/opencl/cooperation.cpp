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

bool waits(Value instruction) { return is_barrier(instruction) || is_warp_call(instruction); }

/// Whether some threads may fail, and so return, while others go on to wait for them.
bool may_fail_apart(const FlowGraph &graph, const Uniformity &uniformity) {
  std::vector<bool> has_wait;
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
Value volatile_shared(Value instruction, LLVMOpcode opcode, const Objects &objects) {
  if (opcode_of(instruction) != opcode || !LLVM(GetVolatile)(instruction)) return nullptr;
  Value pointer = operand(instruction, opcode == LLVMStore ? 1 : 0);
  const auto is_shared = [](Value object) { return address_space_of(object) == shared_space; };
  return std::ranges::any_of(objects.origins().of(pointer).objects, is_shared) ? pointer : nullptr;
}

/// Code from before __syncwarp stores to volatile shared memory, and with no barrier loads what the
/// warp's other threads stored. Gives such a load, or null.
Value lockstep_load(Value store, const Objects &objects) {
  Value written = volatile_shared(store, LLVMStore, objects);
  if (!written) return nullptr;
  const Values targets = objects.origins().of(written).objects;
  std::unordered_set<Block> seen;
  for (Values starts{store}; !starts.empty();) {
    Value at = starts.back();
    starts.pop_back();
    for (; at && !waits(at); at = LLVM(GetNextInstruction)(at)) {
      if (Value read = volatile_shared(at, LLVMLoad, objects); read && read != written)
        if (std::ranges::find_first_of(targets, objects.origins().of(read).objects) !=
            targets.end())
          return at;
      if (LLVM(IsATerminatorInst)(at))
        for (Block next : successors(block_of(at)))
          if (seen.insert(next).second) starts.push_back(LLVM(GetFirstInstruction)(next));
    }
  }
  return nullptr;
}

} // namespace

Cooperation::Cooperation(Value function, const Objects &objects, const LibraryCalls &calls) {
  const FlowGraph graph(function);
  const Uniformity uniformity(graph);
  takes_turns = may_fail_apart(graph, uniformity);
  for (Value instruction : instructions(function)) {
    const bool all_reach = uniformity.all_reach(block_of(instruction));
    counts_at_barriers |= callee_name(instruction) == "__ga_barrier_count";
    takes_turns |= is_barrier(instruction) && !all_reach;
    uses_warps |= is_warp_call(instruction);
    if (!needs_warps.empty()) continue;
    if (is_warp_call(instruction) && !all_reach) {
      const std::string name = calls.name_at(instruction);
      needs_warps =
          fmt::format("{}: {} is called where not every thread of the block is known to "
                      "come, so it needs real warps",
                      place_of(instruction).text(), name.empty() ? "a warp's function" : name);
    } else if (Value load = lockstep_load(instruction, objects)) {
      needs_warps = fmt::format("{}: volatile shared memory is read with no barrier after a write "
                                "to it, which counts on a warp's threads keeping step, so it "
                                "needs real warps",
                                place_of(load).text());
    }
  }
}

} // namespace ga::frontend::opencl
