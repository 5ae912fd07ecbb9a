#include "array/expr/placement.hpp"

#include "core/error.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>

namespace ga::array {
namespace {

Layout of_elementwise(const Node &node, std::span<const Placement> earlier) {
  Sizes shape;
  for (const NodeId id : node.operands) broadcast_shape(shape, earlier[id].layout.shape);
  if (node.order) return contiguous(shape, node.type.size, *node.order);
  std::array<Layout, max_arity> operands;
  SmallVector<const Layout *> models;
  for (const NodeId id : node.operands) {
    broadcast(operands[models.size()] = earlier[id].layout, shape);
    models.push_back(&operands[models.size()]);
  }
  return contiguous_like(shape, node.type.size, {models.data(), models.size()});
}

Layout of_reduction(const Node &node, const Sizes &whole) {
  const bool searches = node.reduction >= GA_REDUCE_MAX && node.reduction <= GA_REDUCE_ARGMAX;
  Sizes shape;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    const bool stays = std::ranges::find(node.axes, axis) == node.axes.end();
    if (stays || node.keeps_axes) shape.push_back(stays ? whole[axis] : 1);
    if (!stays && searches && whole[axis] == 0)
      fail(GA_VALUE_ERROR, "there is no least or greatest element along an empty axis of {}",
           describe(whole));
  }
  return contiguous(shape, node.type.size, Order::c);
}

/// The node's sizes, where -1 stands for what is left of the elements of `from`.
Sizes sizes_of(const Node &node, const Layout &from) {
  Sizes shape;
  for (const int64_t size : node.sizes) shape.push_back(size < 0 ? 1 : static_cast<size_t>(size));
  check_size(shape, node.type.size);
  const auto *open = std::ranges::find(node.sizes, -1);
  if (open == node.sizes.end()) return shape;
  size_t known = 1;
  for (const size_t size : shape) known *= size;
  if (known == 0 || from.count() % known != 0)
    fail(GA_VALUE_ERROR, "cannot reshape {}: the other sizes come to {}", describe(from.shape),
         known);
  shape[static_cast<size_t>(open - node.sizes.begin())] = from.count() / known;
  return shape;
}

Placement placement_of(const Node &node, std::span<const Placement> earlier,
                       std::span<const Layout> inputs) {
  const auto self = static_cast<NodeId>(earlier.size());
  if (node.step == Node::Step::array) return {self, inputs[node.input]};
  if (node.is_number()) return {self, {{}, {}, 0, node.type.size}};

  const auto &[owner, first] = earlier[node.operands[0]];
  switch (node.step) {
  case Node::Step::reduce: return {self, of_reduction(node, first.shape)};
  case Node::Step::index: return {owner, indexed(first, {node.index.data(), node.index.size()})};
  case Node::Step::transpose: return {owner, transposed(first, {node.axes.data(), node.rank})};
  case Node::Step::reshape: {
    const Sizes shape = sizes_of(node, first);
    if (const std::optional<Layout> view = reshaped(first, shape, Order::c)) return {owner, *view};
    return {self, contiguous(shape, node.type.size, Order::c)};
  }
  case Node::Step::broadcast: {
    Layout repeated = first;
    broadcast(repeated, sizes_of(node, first));
    return {owner, repeated};
  }
  case Node::Step::store: {
    Layout source = earlier[node.operands[1]].layout;
    broadcast(source, first.shape);
    return {owner, first};
  }
  default: return {self, of_elementwise(node, earlier)};
  }
}

} // namespace

std::vector<Placement> placements(const ExprGraph &graph, std::span<const Layout> inputs,
                                  size_t count) {
  std::vector<Placement> placed;
  placed.reserve(count);
  for (const Node &node : std::span(graph.nodes()).first(count))
    placed.push_back(placement_of(node, placed, inputs));
  return placed;
}

} // namespace ga::array
