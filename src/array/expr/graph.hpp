// An array program as a list of typed steps, free of shapes.
#pragma once

#include "array/ops/index.hpp"
#include "array/ops/operation.hpp"

#include <optional>
#include <vector>

namespace ga::array {

/// The place of a node in its graph.
using NodeId = unsigned;

struct Node {
  enum class Step : std::uint8_t {
    array,
    number,
    constant,
    apply,
    cast,
    empty,
    reduce,
    index,
    transpose,
    reshape,
    broadcast,
    store ///< Of its second operand in its first. It has no value.
  };

  Step step;
  Element type;
  size_t rank = 0;
  SmallVector<NodeId> operands = {};
  bool writeable = true;

  size_t input = 0;   ///< Of an array or a number: its place among the inputs.
  Number number = {}; ///< A constant, or the type of a number.
  Loop loop = {};
  int reduction = 0; ///< A gpureduce_op.
  bool keeps_axes = false;
  SmallVector<unsigned> axes = {};
  SmallVector<IndexItem> index = {};
  SmallVector<int64_t> sizes = {};
  std::optional<Order> order = {}; ///< Of a cast. With none it follows its operand.

  bool is_number() const { return step == Step::number || step == Step::constant; }
};

/// Each step checks types and ranks. One that fails adds nothing that an output could reach.
class ExprGraph {
public:
  NodeId array(const Element &type, size_t rank);
  NodeId number(const Number &like);
  NodeId constant(const Number &number);

  NodeId apply(const Operation &operation, std::span<const NodeId> operands);
  void apply_into(NodeId target, const Operation &operation, std::span<const NodeId> operands);
  NodeId cast(NodeId a, const Element &type, std::optional<Order> order = {});
  NodeId empty_like(NodeId a, const Element &type);
  NodeId reduce(NodeId a, int reduction, std::span<const unsigned> axes, bool keeps_axes,
                const std::optional<Element> &type);

  NodeId index(NodeId a, SmallVector<IndexItem> items);
  NodeId transpose(NodeId a, std::span<const unsigned> axes);
  /// One size may be -1.
  NodeId reshape(NodeId a, SmallVector<int64_t> sizes);
  NodeId broadcast(NodeId a, const Sizes &shape);

  void store(NodeId target, NodeId source);
  void output(NodeId a);

  /// Refuses a number that names no value.
  const Node &value(NodeId id) const;
  const std::vector<Node> &nodes() const { return nodes_; }
  const std::vector<NodeId> &inputs() const { return inputs_; }
  const std::vector<NodeId> &outputs() const { return outputs_; }
  bool has_stores() const { return has_stores_; }

private:
  NodeId add(Node node);
  NodeId add_input(Node node);
  NodeId as_array(NodeId a);
  Node view_of(NodeId a, Node::Step step, size_t rank);
  std::optional<NodeId> cheaper_form(const Node &node);

  std::vector<Node> nodes_;
  std::vector<NodeId> inputs_;
  std::vector<NodeId> outputs_;
  bool has_stores_ = false;
};

/// The type that holds a number by itself.
Element own_type(const Number &number);

} // namespace ga::array
