// A function's branches as nested loops and conditions, with a goto only where C has nothing else.
#pragma once

#include "frontend/flow_graph.hpp"
#include "frontend/opencl/ir.hpp"

namespace ga::frontend::opencl {

struct Statement {
  enum class Kind : char {
    code,      ///< The instructions of `node`.
    edge,      ///< Setting the phis of `target`, on the way from `node`.
    condition, ///< `body` if `node` branches to `target`, or if it does not where `is_negated`.
    loop,      ///< `body`, without end. Its header is `node`.
    label,     ///< Of `node`.
    go_to,
    next_round,
    leave_loop,
    leave_kernel
  };

  Kind kind;
  int node = FlowGraph::none;
  int target = FlowGraph::none;
  bool is_negated = false;
  std::vector<Statement> body{};
  std::vector<Statement> otherwise{};
};

using Statements = std::vector<Statement>;

class Structure {
public:
  /// The graph must have no dead ends.
  explicit Structure(const FlowGraph &graph);

  const Statements &statements() const { return statements_; }
  /// Whether a goto names the node.
  bool is_labelled(int node) const { return is_labelled_[node]; }
  /// Whether what is declared among the instructions of one node is in scope in another's.
  bool is_visible(int declared, int used) const;

private:
  /// Where control goes on, without a goto.
  struct Exits {
    int next; ///< At the end of the statements.
    int round = FlowGraph::none;
    int after_loop = FlowGraph::none;
  };

  bool is_only_return(int node) const;
  bool is_nested(int node) const;
  std::vector<int> following(int parent, bool is_past_loop) const;
  void add_tree(Statements &out, int node, Exits exits);
  void add_branches(Statements &out, int node, size_t first, Exits exits);
  void add_edge(Statements &out, int from, int to, Exits exits);
  void number_scopes(const Statements &statements, int &count);

  const FlowGraph &graph_;
  Statements statements_;
  std::vector<bool> is_labelled_;
  std::vector<std::pair<int, int>> scopes_; ///< From each node's number to the last in its braces.
};

} // namespace ga::frontend::opencl
