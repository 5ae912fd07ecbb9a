#include "frontend/checks/loops.hpp"

#include "frontend/flow_graph.hpp"

#include <algorithm>
#include <unordered_set>

namespace ga::frontend::checks {
namespace {

class LoopExits {
public:
  LoopExits(const FlowGraph &graph, int header) : graph_(graph), header_(header) {
    for (int node = header; node < graph.size() && graph.is_in_loop(node, header); ++node) {
      std::ranges::copy(instructions(graph[node].block), std::back_inserter(code_));
      if (graph[node].loop == header && graph[node].successors.size() == 2) forks_.push_back(node);
    }
  }

  /// Threads that meet in a loop leave it together, so they agree on that where they meet.
  void add(Emitter &out, const HiddenParams &hidden, Value state) const {
    const auto any_failed = [&] {
      return out.call("any_failed", {state, hidden.report, out.load(hidden.facts, 0)});
    };
    const bool has_barrier = std::ranges::any_of(code_, is_block_barrier);
    const bool meets = has_barrier || std::ranges::any_of(code_, is_warp_meeting);
    if (meets && std::ranges::any_of(forks_, [&](int fork) { return counts_rounds(fork); })) return;
    const std::vector<int> forks = deciding_forks();
    Values sources;
    for (const int fork : forks)
      std::ranges::copy(sources_of(condition_of(fork)), std::back_inserter(sources));
    const auto is_source = [&](Value one) { return std::ranges::count(sources, one) != 0; };
    bool agrees = false;
    for (Value meeting : code_) {
      if (has_barrier ? !is_block_barrier(meeting) || !std::ranges::any_of(code_, is_source)
                      : !is_warp_meeting(meeting) || !is_source(meeting))
        continue;
      agrees = true;
      out.go_after(meeting);
      if (has_barrier)
        out.call("agree_in_block", {state, any_failed()});
      else
        out.call("agree_in_warp", {state, any_failed(), LLVM(GetOperand)(meeting, 0)});
    }
    if (meets && !agrees) return;
    const bool may_wait = std::ranges::any_of(sources, [](Value source) {
      return std::ranges::any_of(accesses_of(source), is_synchronising);
    });
    const std::vector<int> distances = distances_to_exit();
    for (const int fork : forks) {
      Value branch = LLVM(GetBasicBlockTerminator)(graph_[fork].block);
      const auto distance = [&](unsigned way) {
        return distances[graph_.node_of(LLVM(GetSuccessor)(branch, way))];
      };
      if (distance(0) == distance(1)) continue;
      out.go_before(branch);
      Value gives_up = meets      ? out.call(has_barrier ? "block_failed" : "warp_failed", {state})
                       : may_wait ? any_failed()
                                  : out.call("has_failed", {state});
      Value leaves = LLVM(ConstInt)(LLVM(TypeOf)(gives_up), distance(0) < distance(1), false);
      Value condition = LLVM(BuildSelect)(out.builder(), gives_up, leaves, condition_of(fork), "");
      LLVM(SetCondition)(branch, condition);
    }
  }

private:
  Value condition_of(int fork) const {
    return LLVM(GetCondition)(LLVM(GetBasicBlockTerminator)(graph_[fork].block));
  }

  bool is_inside(int node) const {
    return node != FlowGraph::none && graph_.is_in_loop(node, header_);
  }

  bool is_exit(int fork) const {
    return !is_inside(graph_[fork].successors[0]) || !is_inside(graph_[fork].successors[1]);
  }

  bool is_exit_of_every_round(int fork) const {
    const auto is_other_latch = [&](int from) { return from != fork && is_inside(from); };
    return is_exit(fork) &&
           (fork == header_ || std::ranges::none_of(graph_[header_].predecessors, is_other_latch));
  }

  /// Whether a fault may change its value. A branch on such a value chooses a phi's.
  bool is_swayed(Value instruction) const {
    const int node = graph_.node_of(instruction);
    if (LLVM(IsAPHINode)(instruction)) return is_inside(node) && !graph_.is_header(node);
    return is_block_barrier(instruction) || is_warp_meeting(instruction) ||
           std::ranges::any_of(accesses_of(instruction), [](const Access &access) {
             Value base = base_of(access.pointer);
             return !LLVM(IsAArgument)(base) || !is_private(base);
           });
  }

  static Values computation_of(Value value) {
    Values all;
    std::unordered_set<Value> seen;
    for (Values waiting{value}; !waiting.empty();) {
      Value next = waiting.back();
      waiting.pop_back();
      if (!LLVM(IsAInstruction)(next) || !seen.insert(next).second) continue;
      all.push_back(next);
      for (Value used : operands(next)) waiting.push_back(used);
    }
    return all;
  }

  Values sources_of(Value value) const {
    Values sources = computation_of(value);
    std::erase_if(sources, [&](Value instruction) { return !is_swayed(instruction); });
    return sources;
  }

  /// As `k < *count` does, where nothing that the loop reads moves k.
  bool counts_rounds(int fork) const {
    const auto is_counter = [&](Value side) {
      const auto is_read_inside = [&](Value source) { return is_inside(graph_.node_of(source)); };
      return LLVM(IsAPHINode)(side) && graph_.node_of(side) == header_ &&
             std::ranges::none_of(sources_of(side), is_read_inside);
    };
    return is_exit_of_every_round(fork) && LLVM(IsAICmpInst)(condition_of(fork)) &&
           std::ranges::any_of(operands(condition_of(fork)), is_counter);
  }

  /// Those that must lead outwards after a fault.
  std::vector<int> deciding_forks() const {
    std::vector<int> forks = forks_;
    const auto is_fixed = [&](int fork) { return sources_of(condition_of(fork)).empty(); };
    if (std::ranges::any_of(forks, [&](int fork) { return is_exit_of_every_round(fork); }))
      std::erase_if(forks, [&](int fork) { return !is_exit(fork) || is_fixed(fork); });
    return std::ranges::all_of(forks, is_fixed) ? std::vector<int>() : forks;
  }

  std::vector<int> distances_to_exit() const {
    std::vector<int> distances(graph_.size(), graph_.size());
    std::vector<int> reached;
    for (int node = 0; node < graph_.size(); ++node)
      if (!is_inside(node)) {
        distances[node] = 0;
        reached.push_back(node);
      }
    for (size_t i = 0; i < reached.size(); ++i)
      for (const int from : graph_[reached[i]].predecessors)
        if (distances[from] == graph_.size()) {
          distances[from] = distances[reached[i]] + 1;
          reached.push_back(from);
        }
    return distances;
  }

  const FlowGraph &graph_;
  const int header_;
  Values code_;
  std::vector<int> forks_; ///< The nodes with two ways on, but for those of inner loops.
};

} // namespace

bool is_block_barrier(Value instruction) {
  return callee_name(instruction).find("barrier") != std::string_view::npos;
}

bool is_warp_meeting(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name == "__ga_shuffle" || name == "__ga_ballot" || name == "__ga_sync_warp";
}

bool is_synchronising(const Access &access) {
  const LLVMOpcode code = opcode_of(access.instruction);
  if (code != LLVMLoad && code != LLVMStore) return access.kind == Access::Kind::atomic;
  return LLVM(GetVolatile)(access.instruction) || LLVM(GetOrdering)(access.instruction) != 0;
}

void leave_loops_after_fault(Emitter &out, Value kernel, const HiddenParams &hidden, Value state) {
  const FlowGraph graph(kernel);
  if (!graph.is_reducible()) return;
  for (int node = 0; node < graph.size(); ++node)
    if (graph.is_header(node)) LoopExits(graph, node).add(out, hidden, state);
}

} // namespace ga::frontend::checks
