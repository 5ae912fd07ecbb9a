#include "frontend/host/reuse.hpp"

#include "frontend/host/shared_memory.hpp"
#include "frontend/host/sites.hpp"
#include "frontend/host/survey.hpp"

#include <algorithm>

namespace ga::frontend::host {
namespace {

/// The code from one barrier to the next ones.
class Stretch {
public:
  Stretch(const FlowGraph &graph, const Uniformity &uniformity, Value barrier)
      : graph_(graph), uniformity_(uniformity), barrier_(barrier), start_(graph.node_of(barrier)) {}

  /// The instruction before which a barrier is missing, or null.
  Value find_gap() {
    std::vector<bool> reached(graph_.size());
    reached[start_] = true;
    for (int node = start_; node < graph_.size(); ++node) {
      if (!reached[node]) continue;
      if (graph_.is_header(node)) earlier_reads_ = reads_.size();
      Value at = node == start_ ? LLVM(GetNextInstruction)(barrier_)
                                : LLVM(GetFirstInstruction)(graph_[node].block);
      for (; at && !is_barrier(at); at = LLVM(GetNextInstruction)(at))
        if (Value gap = visit(at)) return gap;
      if (at) continue;
      for (const int to : graph_[node].successors) reached[to] = true;
    }
    return nullptr;
  }

private:
  Value visit(Value instruction) {
    if (is_warp_exchange(instruction)) earlier_reads_ = reads_.size();
    if (LLVM(IsALoadInst)(instruction) && is_in_shared_memory(operand(instruction, 0)))
      reads_.push_back(instruction);
    if (!LLVM(IsAStoreInst)(instruction) || !is_in_shared_memory(operand(instruction, 1)))
      return nullptr;
    int node = graph_.node_of(instruction);
    while (node >= start_ && !may_hold_barrier(node)) node = graph_[node].parent;
    for (size_t i = 0; node >= start_ && i < reads_.size(); ++i) {
      Value address = operand(reads_[i], 0);
      // Any other is as in `s[t] += x`, where a thread reads what is its own.
      if ((i < earlier_reads_ || uniformity_.is_uniform(address)) &&
          graph_.node_of(reads_[i]) <= node && may_overlap(address, operand(instruction, 1)))
        return node == graph_.node_of(instruction)
                   ? instruction
                   : LLVM(GetBasicBlockTerminator)(graph_[node].block);
    }
    return nullptr;
  }

  /// All threads that have not returned come there, and no more often than to the first barrier.
  bool may_hold_barrier(int node) const {
    const int loop = graph_[node].loop;
    if (loop != FlowGraph::none && !graph_.is_in_loop(start_, loop)) return false;
    if (uniformity_.leader(node) == 0) return true;
    int above = node;
    while (above > start_) above = graph_[above].parent;
    return above == start_ && uniformity_.leader(node) == uniformity_.leader(start_);
  }

  const FlowGraph &graph_;
  const Uniformity &uniformity_;
  Value barrier_;
  int start_;
  Values reads_;
  size_t earlier_reads_ = 0; ///< A loop or a warp's exchange has come after these.
};

} // namespace

void separate_reads_from_reuse(Code &code, const FlowGraph &graph) {
  Values barriers;
  for (int node = 0; graph.is_reducible() && node < graph.size(); ++node)
    std::ranges::copy_if(instructions(graph[node].block), std::back_inserter(barriers), is_barrier);
  if (barriers.empty()) return;
  const Uniformity uniformity(graph);
  for (size_t i = 0; i < barriers.size(); ++i) {
    Value site = operand(barriers[i], 0);
    if (!LLVM(IsAConstant)(site)) continue;
    while (Value gap = Stretch(graph, uniformity, barriers[i]).find_gap()) {
      code.go_before(gap);
      barriers.push_back(code.call(sited_barrier, code.i32, {site, Code::number(code.i32, 0)}));
    }
  }
}

} // namespace ga::frontend::host
