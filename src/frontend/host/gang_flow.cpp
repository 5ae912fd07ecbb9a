#include "frontend/host/gang_flow.hpp"

#include <utility>

namespace ga::frontend::host {
namespace {

Values phis_of(Label block) {
  Values phis = instructions(block);
  std::erase_if(phis, [](Value instruction) { return !LLVM(IsAPHINode)(instruction); });
  return phis;
}

Value incoming(Value phi, Label from) {
  unsigned index = 0;
  while (LLVM(GetIncomingBlock)(phi, index) != from) ++index;
  return LLVM(GetIncomingValue)(phi, index);
}

/// What passes along an edge goes through variables, which LLVM then turns into phis again.
class Flow {
public:
  Flow(Lanes &lanes, const std::function<void(Value)> &write)
      : lanes_(lanes), code_(lanes.code), graph_(lanes.analysis.graph),
        uniformity_(lanes.analysis.uniformity), write_(write), masks_(graph_.size()),
        arrivals_(graph_.size()) {
    masks_[0] = lanes.active;
    for (int node = 1; node < graph_.size(); ++node) {
      if (!graph_[node].follows_parent || graph_.is_header(node))
        arrivals_[node] = code_.variable(leads(node) ? lanes.mask_type() : code_.i1);
      for (Value phi : phis_of(graph_[node].block)) variables_[phi] = variables_for(phi);
    }
  }

  void write_node(int node) {
    if (node == 0 || graph_[node].follows_parent)
      return graph_.is_header(node) ? write_loop(node) : write_subtree(node);
    Value arrived = arrivals(node);
    masks_[node] = arrived;
    code_.when(any(arrived), [&] { write_subtree(node); });
  }

private:
  /// Either of the last two may be null: the lanes if they are all that are active, and the
  /// condition if it holds.
  struct Edge {
    Label to;
    Value condition = nullptr;
    Value lanes = nullptr;
  };

  bool leads(int node) const { return uniformity_.leader(node) == node; }
  Value any(Value mask) { return code_.compare(LLVMIntNE, mask, int64_t{0}); }

  /// The lanes that have come to a node that leads, and for any other whether its leader's have.
  Value arrivals(int node) {
    return code_.load(LLVM(GetAllocatedType)(arrivals_[node]), arrivals_[node]);
  }

  void forget(Value variable, Value (*blank)(Type)) {
    if (variable) code_.store(blank(LLVM(GetAllocatedType)(variable)), variable);
  }

  Lanes::Forms variables_for(Value phi) {
    const std::optional<Stride> stride = lanes_.analysis.stride_of(phi);
    Lanes::Forms variables;
    if (stride) variables.first = code_.variable(type_of(phi));
    if (stride && stride->is_exact) return variables;
    if (stride) variables.holds = code_.variable(code_.i1);
    variables.all = code_.variable(lanes_.wide(type_of(phi)));
    return variables;
  }

  /// Otherwise the values of a loop's last round would seem to be needed in the next.
  void expect(int node) {
    forget(arrivals_[node], LLVM(ConstNull));
    for (Value phi : phis_of(graph_[node].block)) {
      const auto &[first, holds, all] = variables_[phi];
      for (Value variable : {first, holds, all}) forget(variable, LLVM(GetPoison));
    }
  }

  /// For a header, only the part that is in its loop.
  void write_subtree(int node) {
    std::vector<int> children = graph_[node].children;
    if (graph_.is_header(node))
      std::erase_if(children, [&](int child) { return !graph_.is_in_loop(child, node); });
    for (const int child : children) expect(child);
    lanes_.active = masks_[uniformity_.leader(node)];
    for (Value phi : phis_of(graph_[node].block)) {
      const auto read = [&](Value variable) {
        return variable ? code_.load(LLVM(GetAllocatedType)(variable), variable) : nullptr;
      };
      const auto &[first, holds, all] = variables_[phi];
      lanes_.define(phi, {read(first), read(holds), read(all)});
    }
    write_body(graph_[node].block);
    write_edges(node);
    for (const int child : children) write_node(child);
  }

  void write_loop(int header) {
    std::vector<int> exits = graph_[header].children;
    std::erase_if(exits, [&](int child) { return graph_.is_in_loop(child, header); });
    for (const int exit : exits) expect(exit);
    Label top = code_.new_label();
    code_.jump(top);
    code_.go_to_end(top);
    masks_[header] = arrivals(header);
    forget(arrivals_[header], LLVM(ConstNull));
    write_subtree(header);
    Label after = code_.new_label();
    code_.branch(any(arrivals(header)), top, after);
    code_.go_to_end(after);
    for (const int exit : exits) write_node(exit);
  }

  void write_body(Label block) {
    for (Value instruction : instructions(block))
      if (!LLVM(IsAPHINode)(instruction) && !LLVM(IsATerminatorInst)(instruction))
        write_(instruction);
  }

  void write_edges(int node) {
    Label from = graph_[node].block;
    const std::vector<Label> targets = successors(from);
    std::vector<Edge> edges;
    if (targets.size() == 1) edges.push_back({targets[0]});
    if (targets.size() == 2) {
      Value condition = LLVM(GetCondition)(LLVM(GetBasicBlockTerminator)(from));
      edges = {{targets[0]}, {targets[1]}};
      if (uniformity_.is_uniform(condition)) {
        edges[0].condition = lanes_.first(condition);
        edges[1].condition = code_.binary(LLVMXor, edges[0].condition, 1);
      } else {
        edges[0].lanes = lanes_.active_if(condition);
        edges[1].lanes = code_.binary(LLVMXor, lanes_.active, edges[0].lanes);
      }
    }
    for (const Edge &edge : edges)
      if (is_dead_end(edge.to)) write_dead_end(from, edge);
    for (const Edge &edge : edges)
      if (!is_dead_end(edge.to))
        write_edge(from, graph_[node].successors.size() == 1 ? Edge{edge.to} : edge);
  }

  Value lanes_of(const Edge &edge) {
    if (edge.lanes) return edge.lanes;
    if (!edge.condition) return lanes_.active;
    return code_.select(edge.condition, lanes_.active, Code::number(lanes_.mask_type(), 0));
  }

  Value is_taken(const Edge &edge) {
    if (edge.lanes) return any(edge.lanes);
    return edge.condition ? edge.condition : Code::number(code_.i1, 1);
  }

  // Where no lanes gather, the last edge to be looked at is the one that was taken.
  void write_edge(Label from, const Edge &edge) {
    const int to = graph_.node_of(edge.to);
    const bool gathers = uniformity_.gathers_at(to);
    if (arrivals_[to]) {
      Value arriving = leads(to) ? lanes_of(edge) : is_taken(edge);
      code_.store(gathers ? code_.binary(LLVMOr, arrivals(to), arriving) : arriving, arrivals_[to]);
    }
    for (Value phi : phis_of(edge.to)) {
      Value value = incoming(phi, from);
      const auto &[first, holds, all] = variables_[phi];
      if (first) code_.store(lanes_.first(value), first);
      if (holds) code_.store(holds_or_true(value), holds);
      if (!all) continue;
      Value vector = lanes_.all(value);
      if (gathers)
        vector = code_.select(lanes_.conditions_of(lanes_of(edge)), vector,
                              code_.load(type_of(vector), all));
      code_.store(vector, all);
    }
  }

  Value holds_or_true(Value value) {
    return lanes_.holds(value) ? lanes_.holds(value) : Code::number(code_.i1, 1);
  }

  void write_dead_end(Label from, const Edge &edge) {
    Label end = code_.new_label();
    Label after = code_.new_label();
    Value failing = lanes_of(edge);
    code_.branch(is_taken(edge), end, after);
    code_.go_to_end(end);
    Value active = std::exchange(lanes_.active, failing);
    for (Value phi : phis_of(edge.to)) lanes_.define(phi, {.all = lanes_.all(incoming(phi, from))});
    write_body(edge.to);
    LLVM(BuildUnreachable)(code_.builder());
    lanes_.active = active;
    code_.go_to_end(after);
  }

  Lanes &lanes_;
  Code &code_;
  const FlowGraph &graph_;
  const Uniformity &uniformity_;
  const std::function<void(Value)> &write_;
  Values masks_; ///< Of the nodes that lead.
  Values arrivals_;
  std::unordered_map<Value, Lanes::Forms> variables_;
};

} // namespace

void write_flow(Lanes &lanes, const std::function<void(Value)> &write) {
  Flow(lanes, write).write_node(0);
}

} // namespace ga::frontend::host
