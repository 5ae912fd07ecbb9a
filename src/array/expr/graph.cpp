#include "array/expr/graph.hpp"

#include "core/error.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace ga::array {
namespace {

using Step = Node::Step;

/// As a float too.
bool has_exact_reciprocal(double number) {
  int exponent = 0;
  return std::fabs(std::frexp(number, &exponent)) == 0.5 && std::abs(exponent) < 100;
}

} // namespace

Element own_type(const Number &number) {
  return number.type.typecode == GA_LONGLONG ? element_of(GA_DOUBLE) : number.type;
}

const Node &ExprGraph::value(NodeId id) const {
  if (id >= nodes_.size() || nodes_[id].step == Step::store)
    fail(GA_VALUE_ERROR, "{} is not a value of this expression", id);
  return nodes_[id];
}

NodeId ExprGraph::add(Node node) {
  check_rank(node.rank);
  nodes_.push_back(std::move(node));
  return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId ExprGraph::add_input(Node node) {
  node.input = inputs_.size();
  // Room comes first, so that no node is left that is not listed.
  if (inputs_.size() == inputs_.capacity()) inputs_.reserve(2 * inputs_.size() + 1);
  inputs_.push_back(add(std::move(node)));
  return inputs_.back();
}

NodeId ExprGraph::array(const Element &type, size_t rank) {
  check_number(type);
  return add_input({Step::array, type, rank});
}

NodeId ExprGraph::number(const Number &like) {
  check_number(own_type(like));
  return add_input({.step = Step::number, .type = own_type(like), .number = like});
}

NodeId ExprGraph::constant(const Number &number) {
  check_number(own_type(number));
  return add({.step = Step::constant, .type = own_type(number), .number = number});
}

NodeId ExprGraph::as_array(NodeId a) {
  return value(a).is_number() ? cast(a, Element(value(a).type)) : a;
}

/// Powers and quotients take long to build and to run, and certain constants do without them.
std::optional<NodeId> ExprGraph::cheaper_form(const Node &node) {
  if (node.operands.size() != 2 || node.type.kind != Kind::real || node.type.is_half()) return {};
  const std::string_view name = node.loop.operation->name;
  const size_t first = name == "multiply" && nodes_[node.operands[0]].is_number() ? 1 : 0;
  const NodeId base = node.operands[first];
  const Node &given = nodes_[node.operands[1 - first]];
  if (given.step != Step::constant || nodes_[base].is_number() ||
      nodes_[base].type.typecode != node.type.typecode)
    return {};
  const auto number = std::bit_cast<double>(bytes_of(given.number, element_of(GA_DOUBLE))[0]);
  const auto of = [&](const char *cheaper, std::initializer_list<NodeId> operands) {
    return apply(operation_named(cheaper), operands);
  };
  if (name == "multiply" && number == 1) return cast(base, node.type);
  if (name == "divide" && has_exact_reciprocal(number))
    return of("multiply", {base, constant({element_of(GA_DOUBLE), true, 0, 1 / number})});
  if (name != "power") return {};
  if (number == 0.5) return of("sqrt", {base});
  if (number == 2) return of("square", {base});
  if (number == 3) return of("multiply", {of("square", {base}), base});
  if (number == 4) return of("square", {of("square", {base})});
  return {};
}

NodeId ExprGraph::apply(const Operation &operation, std::span<const NodeId> operands) {
  check_arity(operation, operands.size());
  Node node{Step::apply, {}, 0, {operands.begin(), operands.end()}};
  std::vector<OperandType> types;
  for (const NodeId id : operands) {
    const Node &operand = value(id);
    types.push_back(operand.is_number() ? operand.number.operand_type()
                                        : OperandType{operand.type, false, operand.rank == 0});
    node.rank = std::max(node.rank, operand.rank);
  }
  node.loop = resolve(operation, types);
  node.type = node.loop.result;
  for (size_t k = 0; k < operands.size(); ++k) {
    const Node &operand = nodes_[operands[k]];
    if (operand.step == Step::constant) operand_bytes(node.loop, k, operand.number);
  }
  if (const std::optional<NodeId> cheaper = cheaper_form(node)) return *cheaper;
  return add(std::move(node));
}

void ExprGraph::apply_into(NodeId target, const Operation &operation,
                           std::span<const NodeId> operands) {
  const Element stored = value(target).type;
  const size_t rank = value(target).rank;
  const size_t before = nodes_.size();
  try {
    const NodeId result = apply(operation, operands);
    const Node &node = nodes_[result];
    if (!casts_within_kind(node.type, stored))
      fail(GA_TYPE_ERROR, "{} gives {}, which cannot go in an output of {}", operation.name,
           numpy_name(node.type), numpy_name(stored));
    if (node.rank > rank)
      fail(GA_VALUE_ERROR, "{} gives {} dimensions, and its output has {}", operation.name,
           node.rank, rank);
    store(target, result);
  } catch (...) {
    while (nodes_.size() > before) nodes_.pop_back();
    throw;
  }
}

NodeId ExprGraph::cast(NodeId a, const Element &type, std::optional<Order> order) {
  check_number(type);
  const size_t rank = value(a).rank;
  return add({.step = Step::cast, .type = type, .rank = rank, .operands = {a}, .order = order});
}

NodeId ExprGraph::empty_like(NodeId a, const Element &type) {
  check_number(type);
  const size_t rank = value(a).rank;
  return add({Step::empty, type, rank, {a}});
}

NodeId ExprGraph::reduce(NodeId a, int reduction, std::span<const unsigned> axes, bool keeps_axes,
                         const std::optional<Element> &type) {
  if (reduction < GA_REDUCE_SUM || reduction > GA_REDUCE_MEAN)
    fail(GA_VALUE_ERROR, "unknown reduction {}", reduction);
  const size_t rank = value(a).rank;
  check_axes(axes, rank);
  Node node{Step::reduce, total_type(reduction, value(a).type, type, {})};
  node.rank = keeps_axes ? rank : rank - axes.size();
  node.reduction = reduction;
  node.keeps_axes = keeps_axes;
  node.axes = {axes.begin(), axes.end()};
  // Kernels hold halves as floats, and would otherwise sum elements that were never rounded.
  const bool rounds = reduction != GA_REDUCE_MEAN && node.type.is_half() &&
                      node.type.typecode != value(a).type.typecode;
  node.operands = {rounds ? cast(a, node.type) : as_array(a)};
  return add(std::move(node));
}

Node ExprGraph::view_of(NodeId a, Step step, size_t rank) {
  check_rank(rank);
  a = as_array(a);
  return {step, nodes_[a].type, rank, {a}, nodes_[a].writeable};
}

NodeId ExprGraph::index(NodeId a, SmallVector<IndexItem> items) {
  Node node = view_of(a, Step::index, indexed_rank(value(a).rank, {items.data(), items.size()}));
  node.index = std::move(items);
  return add(std::move(node));
}

NodeId ExprGraph::transpose(NodeId a, std::span<const unsigned> axes) {
  check_axes(axes, value(a).rank);
  Node node = view_of(a, Step::transpose, axes.size());
  node.axes = {axes.begin(), axes.end()};
  return add(std::move(node));
}

NodeId ExprGraph::reshape(NodeId a, SmallVector<int64_t> sizes) {
  if (std::ranges::count(sizes, -1) > 1 ||
      std::ranges::any_of(sizes, [](int64_t size) { return size < -1; }))
    fail(GA_VALUE_ERROR, "the sizes of a new shape are not negative, but for one that may be -1");
  Node node = view_of(a, Step::reshape, sizes.size());
  node.sizes = std::move(sizes);
  return add(std::move(node));
}

NodeId ExprGraph::broadcast(NodeId a, const Sizes &shape) {
  check_size(shape, value(a).type.size);
  if (shape.size() < value(a).rank)
    fail(GA_VALUE_ERROR, "{} dimensions do not broadcast to {}", value(a).rank, describe(shape));
  Node node = view_of(a, Step::broadcast, shape.size());
  for (const size_t size : shape) node.sizes.push_back(static_cast<int64_t>(size));
  node.writeable = false;
  return add(std::move(node));
}

void ExprGraph::store(NodeId target, NodeId source) {
  const Node &node = value(target);
  value(source);
  if (node.is_number() || !node.writeable)
    fail(GA_VALUE_ERROR, "the target of a store is {}",
         node.is_number() ? "a number" : "read-only");
  add({Step::store, node.type, node.rank, {target, source}});
  has_stores_ = true;
}

void ExprGraph::output(NodeId a) { outputs_.push_back(as_array(a)); }

} // namespace ga::array
