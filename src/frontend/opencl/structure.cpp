#include "frontend/opencl/structure.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

using Kind = Statement::Kind;

/// Stands for the end of the kernel, as a node would.
constexpr int kernel_end = -2;

bool never_ends(const Statements &statements) {
  if (statements.empty()) return false;
  const Statement &last = statements.back();
  if (last.kind == Kind::condition) return never_ends(last.body) && never_ends(last.otherwise);
  return last.kind >= Kind::go_to;
}

void append(Statements &out, Statements more) { std::ranges::move(more, std::back_inserter(out)); }

} // namespace

Structure::Structure(const FlowGraph &graph)
    : graph_(graph), is_labelled_(graph.size()), scopes_(graph.size(), {0, -1}) {
  if (graph.is_reducible()) {
    add_tree(statements_, 0, {kernel_end});
    int count = 0;
    number_scopes(statements_, count);
    return;
  }
  for (int node = 0; node < graph.size(); ++node) {
    append(statements_, {{Kind::label, node}, {Kind::code, node}});
    add_branches(statements_, node, 0, {node + 1});
  }
}

bool Structure::is_visible(int declared, int used) const {
  return scopes_[declared].first <= scopes_[used].first &&
         scopes_[used].first <= scopes_[declared].second;
}

bool Structure::is_only_return(int node) const {
  return node != 0 && LLVM(IsAReturnInst)(LLVM(GetFirstInstruction)(graph_[node].block));
}

/// Whether it stands at the one branch that leads to it, and not after its parent's statements.
bool Structure::is_nested(int node) const {
  const FlowGraph::Node &here = graph_[node];
  const auto comes_before = [&](int from) { return from < node; };
  if (!graph_.is_reducible() || std::ranges::count_if(here.predecessors, comes_before) != 1)
    return false;
  const int parent = here.parent;
  if (!graph_.is_header(parent) || graph_.is_in_loop(node, parent)) return true;
  // The loop's own way out follows it, and what comes before a `break` stays inside.
  const int from = *std::ranges::find_if(here.predecessors, comes_before);
  const std::vector<int> &ways = graph_[from].successors;
  const auto is_other_exit = [&](int child) {
    return child != node && !graph_.is_in_loop(child, parent) && !is_only_return(child);
  };
  return from != parent && std::ranges::find(ways, parent) == ways.end() &&
         std::ranges::any_of(graph_[parent].children, is_other_exit);
}

std::vector<int> Structure::following(int parent, bool is_past_loop) const {
  std::vector<int> nodes;
  for (const int child : graph_[parent].children)
    if (!is_nested(child) && !is_only_return(child) &&
        is_past_loop == (graph_.is_header(parent) && !graph_.is_in_loop(child, parent)))
      nodes.push_back(child);
  return nodes;
}

void Structure::add_tree(Statements &out, int first, Exits exits) {
  // A long run of statements is a deep tree, so the last of each is not done by recursion.
  for (int node = first; node != FlowGraph::none;) {
    const bool is_loop = graph_.is_header(node);
    const std::vector<int> inner = following(node, false);
    std::vector<int> rest = is_loop ? following(node, true) : inner;
    const auto toward = [](const std::vector<int> &nodes, size_t index, Exits outer) {
      if (index < nodes.size()) outer.next = nodes[index];
      return outer;
    };
    out.push_back({Kind::label, node});
    if (is_loop) {
      const Exits within{node, node, toward(rest, 0, exits).next};
      Statement loop{Kind::loop, node};
      loop.body.push_back({Kind::code, node});
      add_branches(loop.body, node, 0, toward(inner, 0, within));
      for (size_t i = 0; i < inner.size(); ++i)
        add_tree(loop.body, inner[i], toward(inner, i + 1, within));
      out.push_back(std::move(loop));
    } else {
      out.push_back({Kind::code, node});
      add_branches(out, node, 0, toward(rest, 0, exits));
    }
    for (size_t i = 0; i + 1 < rest.size(); ++i) add_tree(out, rest[i], toward(rest, i + 1, exits));
    node = rest.empty() ? FlowGraph::none : rest.back();
  }
}

void Structure::add_branches(Statements &out, int node, size_t first, Exits exits) {
  std::vector<int> targets = graph_[node].successors;
  if (targets.empty()) {
    if (exits.next != kernel_end) out.push_back({Kind::leave_kernel});
    return;
  }
  // The first successor of a switch is its default, which needs no test.
  if (LLVM(IsASwitchInst)(LLVM(GetBasicBlockTerminator)(graph_[node].block)))
    std::ranges::rotate(targets, targets.begin() + 1);
  if (first + 1 == targets.size()) return add_edge(out, node, targets[first], exits);
  Statement test{Kind::condition, node, targets[first]};
  add_edge(test.body, node, targets[first], exits);
  add_branches(test.otherwise, node, first + 1, exits);
  const bool is_otherwise_shorter =
      never_ends(test.otherwise) &&
      (!never_ends(test.body) || test.otherwise.size() < test.body.size());
  if (test.body.empty() || is_otherwise_shorter) {
    std::swap(test.body, test.otherwise);
    test.is_negated = true;
  }
  Statements rest = never_ends(test.body) ? std::exchange(test.otherwise, {}) : Statements{};
  out.push_back(std::move(test));
  append(out, std::move(rest));
}

void Structure::add_edge(Statements &out, int from, int to, Exits exits) {
  if (LLVM(IsAPHINode)(LLVM(GetFirstInstruction)(graph_[to].block)))
    out.push_back({Kind::edge, from, to});
  if (is_only_return(to)) {
    if (exits.next != kernel_end) out.push_back({Kind::leave_kernel});
  } else if (to > from && is_nested(to)) {
    add_tree(out, to, exits);
  } else if (to != exits.next) {
    const Kind kind = to == exits.round        ? Kind::next_round
                      : to == exits.after_loop ? Kind::leave_loop
                                               : Kind::go_to;
    if (kind == Kind::go_to) is_labelled_[to] = true;
    out.push_back({kind, to});
  }
}

void Structure::number_scopes(const Statements &statements, int &count) {
  for (const Statement &statement : statements) {
    if (statement.kind == Kind::code) scopes_[statement.node].first = ++count;
    number_scopes(statement.body, count);
    number_scopes(statement.otherwise, count);
  }
  for (const Statement &statement : statements)
    if (statement.kind == Kind::code) scopes_[statement.node].second = count;
}

} // namespace ga::frontend::opencl
