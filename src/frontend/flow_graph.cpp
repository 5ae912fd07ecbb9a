#include "frontend/flow_graph.hpp"

#include <algorithm>
#include <unordered_set>

namespace ga::frontend {
namespace {

using BlockList = std::vector<LLVMBasicBlockRef>;

BlockList reverse_postorder(LLVMValueRef function,
                            const std::function<bool(LLVMBasicBlockRef)> &comes_last) {
  BlockList order;
  std::unordered_set<LLVMBasicBlockRef> seen;
  std::vector<std::pair<LLVMBasicBlockRef, BlockList>> path;
  const auto enter = [&](LLVMBasicBlockRef block) {
    if (!seen.insert(block).second) return;
    BlockList next = successors(block);
    std::erase_if(next, is_dead_end);
    if (comes_last) std::ranges::stable_partition(next, std::not_fn(comes_last));
    path.emplace_back(block, std::move(next));
  };
  enter(LLVM(GetEntryBasicBlock)(function));
  while (!path.empty()) {
    auto &[block, next] = path.back();
    if (next.empty()) {
      order.push_back(block);
      path.pop_back();
    } else {
      LLVMBasicBlockRef last = next.back();
      next.pop_back();
      enter(last);
    }
  }
  std::ranges::reverse(order);
  return order;
}

} // namespace

std::vector<LLVMBasicBlockRef> successors(LLVMBasicBlockRef block) {
  LLVMValueRef end = LLVM(GetBasicBlockTerminator)(block);
  BlockList all;
  for (unsigned i = 0; i < LLVM(GetNumSuccessors)(end); ++i)
    if (LLVMBasicBlockRef next = LLVM(GetSuccessor)(end, i);
        std::ranges::find(all, next) == all.end())
      all.push_back(next);
  return all;
}

bool is_dead_end(LLVMBasicBlockRef block) {
  return LLVM(IsAUnreachableInst)(LLVM(GetBasicBlockTerminator)(block)) != nullptr;
}

FlowGraph::FlowGraph(LLVMValueRef function, const std::function<bool(LLVMBasicBlockRef)> &is_late) {
  number(reverse_postorder(function, {}));
  if (is_late) {
    std::vector<bool> late;
    late.reserve(nodes_.size());
    for (const Node &node : nodes_) late.push_back(is_late(node.block));
    late = leads_to(late);
    number(reverse_postorder(function, [&](auto block) -> bool { return late[node_of(block)]; }));
  }
  is_reducible_ = find_structure();
  if (!is_reducible_) return;

  BlockList order;
  for (std::vector<int> pending{0}; !pending.empty();) {
    const int node = pending.back();
    pending.pop_back();
    order.push_back(nodes_[node].block);
    std::vector<int> children = nodes_[node].children;
    std::ranges::stable_partition(children, [&](int child) { return is_in_loop(child, node); });
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  number(order);
  find_structure();
  for (int node = 1; node < size(); ++node) nodes_[node].follows_parent = is_inevitable(node);
}

void FlowGraph::number(const BlockList &order) {
  nodes_.clear();
  for (LLVMBasicBlockRef block : order) {
    numbers_[block] = size();
    nodes_.push_back({block});
  }
  for (int from = 0; from < size(); ++from)
    for (LLVMBasicBlockRef block : successors(nodes_[from].block))
      if (const int to = node_of(block); to != none && !is_dead_end(block)) {
        nodes_[from].successors.push_back(to);
        nodes_[to].predecessors.push_back(from);
      }
}

/// One pass is enough where every edge that goes back ends at a dominator.
std::vector<int> FlowGraph::dominators() const {
  std::vector<int> dominator(nodes_.size(), none);
  for (int node = 1; node < size(); ++node)
    for (int other : nodes_[node].predecessors) {
      if (other >= node) continue;
      int &common = dominator[node];
      if (common == none) common = other;
      while (common != other)
        common > other ? common = dominator[common] : other = dominator[other];
    }
  return dominator;
}

bool FlowGraph::find_structure() {
  const std::vector<int> dominator = dominators();
  for (int header = size(); header-- > 0;) {
    std::vector<int> pending;
    for (const int latch : nodes_[header].predecessors)
      if (latch >= header) pending.push_back(latch);
    if (!pending.empty()) nodes_[header].loop = header;
    while (!pending.empty()) {
      int node = pending.back();
      pending.pop_back();
      if (node < header) return false;
      if (nodes_[node].loop == none) {
        nodes_[node].loop = header;
      } else {
        for (node = nodes_[node].loop; nodes_[node].outer_loop != none;)
          node = nodes_[node].outer_loop;
        if (node == header) continue;
        nodes_[node].outer_loop = header;
      }
      pending.insert(pending.end(), nodes_[node].predecessors.begin(),
                     nodes_[node].predecessors.end());
    }
  }
  for (int node = 1; node < size(); ++node) {
    int parent = dominator[node];
    for (int loop = nodes_[parent].loop; loop != none && !is_in_loop(node, loop);
         loop = nodes_[loop].outer_loop)
      parent = loop;
    nodes_[node].parent = parent;
    nodes_[parent].children.push_back(node);
  }
  return true;
}

bool FlowGraph::is_inevitable(int node) const {
  const int start = nodes_[node].parent;
  std::vector<bool> reached(static_cast<size_t>(node - start));
  reached[0] = true;
  for (int from = start; from < node; ++from) {
    if (!reached[from - start]) continue;
    if (nodes_[from].successors.empty()) return false;
    for (const int to : nodes_[from].successors) {
      if (to > node || (to <= from && is_in_loop(node, to)) || to < start) return false;
      if (to < node) reached[to - start] = true;
    }
  }
  return true;
}

int FlowGraph::node_of(LLVMBasicBlockRef block) const {
  const auto found = numbers_.find(block);
  return found == numbers_.end() ? none : found->second;
}

int FlowGraph::node_of(LLVMValueRef instruction) const {
  return node_of(LLVM(GetInstructionParent)(instruction));
}

bool FlowGraph::is_in_loop(int node, int header) const {
  for (int loop = nodes_[node].loop; loop != none; loop = nodes_[loop].outer_loop)
    if (loop == header) return true;
  return false;
}

int FlowGraph::depth(int node) const {
  int loops = 0;
  for (int loop = nodes_[node].loop; loop != none; loop = nodes_[loop].outer_loop) ++loops;
  return loops;
}

std::vector<bool> FlowGraph::leads_to(std::vector<bool> targets) const {
  std::vector<int> pending;
  for (int node = 0; node < size(); ++node)
    if (targets[node]) pending.push_back(node);
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    for (const int from : nodes_[node].predecessors)
      if (!targets[from]) {
        targets[from] = true;
        pending.push_back(from);
      }
  }
  return targets;
}

} // namespace ga::frontend
