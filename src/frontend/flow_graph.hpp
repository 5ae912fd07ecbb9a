// A function's blocks, with their dominators and loops.
#pragma once

#include "frontend/llvm.hpp"

#include <functional>
#include <unordered_map>

namespace ga::frontend {

std::vector<LLVMBasicBlockRef> successors(LLVMBasicBlockRef block);
/// Whether the block ends the launch, as a failed assertion does.
bool is_dead_end(LLVMBasicBlockRef block);

/// Dead ends are left out, and so are blocks that nothing reaches. If the graph is reducible, the
/// nodes are in an order in which only a loop's edges to its header go back, and in which a loop's
/// nodes, and a node's descendants, lie side by side.
class FlowGraph {
public:
  static constexpr int none = -1;

  struct Node {
    LLVMBasicBlockRef block;
    std::vector<int> successors{};
    std::vector<int> predecessors{};
    /// The immediate dominator or, if that is in loops which this node is not in, the header of the
    /// outermost of them.
    int parent = none;
    std::vector<int> children{};
    int loop = none;       ///< The header of its innermost loop, which may be the node itself.
    int outer_loop = none; ///< For a header, that of the next loop around its own.
    /// Whatever enters its parent comes here too, in the same round of any loop around both.
    bool follows_parent = false;
  };

  /// Of two branches, one that leads to a block that `is_late` comes after one that does not.
  explicit FlowGraph(LLVMValueRef function,
                     const std::function<bool(LLVMBasicBlockRef)> &is_late = {});

  /// Without this, only the edges of the nodes are known.
  bool is_reducible() const { return is_reducible_; }
  int size() const { return static_cast<int>(nodes_.size()); }
  const Node &operator[](int node) const { return nodes_[node]; }
  /// `none` for what is left out.
  int node_of(LLVMBasicBlockRef block) const;
  int node_of(LLVMValueRef instruction) const;
  bool is_header(int node) const { return nodes_[node].loop == node; }
  bool is_in_loop(int node, int header) const;
  int depth(int node) const;
  /// For each node, whether a path of no edges or more leads from it to one of the `targets`.
  std::vector<bool> leads_to(std::vector<bool> targets) const;

private:
  void number(const std::vector<LLVMBasicBlockRef> &order);
  std::vector<int> dominators() const;
  bool find_structure();
  bool is_inevitable(int node) const;

  std::vector<Node> nodes_;
  std::unordered_map<LLVMBasicBlockRef, int> numbers_;
  bool is_reducible_ = false;
};

} // namespace ga::frontend
