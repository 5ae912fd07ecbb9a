#include "array/run/fused.hpp"

#include "array/expr/placement.hpp"
#include "array/run/fused_plan.hpp"
#include "array/run/stand_ins.hpp"

#include <algorithm>

namespace ga::array {
namespace {

/// Past this, all are dropped. Making one again takes no build.
constexpr size_t most_plans = 256;
/// No plan looks at more of an address.
constexpr size_t address_period = 32;

size_t first_address(const Array &array) {
  return (array.buffer->position() + static_cast<size_t>(array.layout.offset)) % address_period;
}

std::vector<Layout> layouts_from_zero(FusedRunner::Inputs inputs) {
  std::vector<Layout> layouts(inputs.size());
  for (size_t k = 0; k < inputs.size(); ++k) {
    if (const Array *array = std::get_if<Array>(&inputs[k])) layouts[k] = array->layout;
    layouts[k].offset = 0;
  }
  return layouts;
}

/// An optimizer's step may take thousands of arrays, so only neighbours in memory are compared.
std::vector<std::pair<size_t, size_t>> overlaps_among(FusedRunner::Inputs inputs) {
  struct Range {
    uintptr_t origin; ///< Of positions: 0 where they are addresses, and else their allocation.
    size_t begin, end, input;

    auto operator<=>(const Range &) const = default;
  };
  std::vector<Range> ranges;
  ranges.reserve(inputs.size());
  for (size_t k = 0; k < inputs.size(); ++k) {
    const Array *array = std::get_if<Array>(&inputs[k]);
    if (!array || array->layout.count() == 0) continue;
    const Buffer &whole = array->buffer->whole();
    const Bounds reach = bounds(array->layout);
    const size_t position = array->buffer->position();
    ranges.push_back({reinterpret_cast<uintptr_t>(whole.native) - whole.position(),
                      position + static_cast<size_t>(reach.begin),
                      position + static_cast<size_t>(reach.end), k});
  }
  std::sort(ranges.begin(), ranges.end());
  std::vector<std::pair<size_t, size_t>> pairs;
  for (auto a = ranges.begin(); a != ranges.end(); ++a)
    for (auto b = a + 1; b != ranges.end() && b->origin == a->origin && b->begin < a->end; ++b)
      if (may_share_bytes(std::get<Array>(inputs[a->input]), std::get<Array>(inputs[b->input])))
        pairs.emplace_back(std::minmax(a->input, b->input));
  std::ranges::sort(pairs);
  return pairs;
}

std::string kind_of_input(const Element &type, bool is_array, size_t rank, bool weak) {
  if (is_array) return formatted("an array of {} with {} dimensions", numpy_name(type), rank);
  return formatted("a {}number of {}", weak ? "weak " : "", numpy_name(type));
}

} // namespace

FusedRunner::FusedRunner(Context &context) : context_(&context), machine_(machine_of(context)) {}

ExprGraph &FusedRunner::edit() {
  plans_.clear();
  return graph_;
}

void FusedRunner::check_input_count(size_t count) const {
  if (count != graph_.inputs().size())
    fail(GA_TYPE_ERROR, "the expression takes {} inputs, got {}", graph_.inputs().size(), count);
}

void FusedRunner::check(Inputs inputs) const {
  check_input_count(inputs.size());
  for (size_t k = 0; k < inputs.size(); ++k) {
    const Node &node = graph_.nodes()[graph_.inputs()[k]];
    const Element &wanted = node.is_number() ? node.number.type : node.type;
    const Array *array = std::get_if<Array>(&inputs[k]);
    const Number *number = std::get_if<Number>(&inputs[k]);
    const Element &type = array ? array->type : number->type;
    const size_t rank = array ? array->layout.rank() : 0;
    const bool weak = !array && number->weak;
    if (node.is_number() != !array || type.typecode != wanted.typecode || rank != node.rank ||
        weak != node.number.weak)
      fail(GA_TYPE_ERROR, "input {} is {}, got {}", k,
           kind_of_input(wanted, !node.is_number(), node.rank, node.number.weak),
           kind_of_input(type, array != nullptr, rank, weak));
    if (array) array->check_context(*context_, "an input");
  }
}

Sizes FusedRunner::shape_of(NodeId value, Inputs inputs) const {
  graph_.value(value);
  check(inputs);
  return placements(graph_, layouts_from_zero(inputs), value + 1).back().layout.shape;
}

std::shared_ptr<const FusedPlan> FusedRunner::plan_for(Inputs inputs) {
  check(inputs);
  Circumstances run;
  if (graph_.has_stores()) run.overlaps = overlaps_among(inputs);
  Key key;
  key.reserve(8 * inputs.size());
  for (const ArrayOrNumber &input : inputs) {
    const Array *array = std::get_if<Array>(&input);
    if (!array) continue;
    key.push_back(array->is_aligned(array->type.size) ? static_cast<int64_t>(first_address(*array))
                                                      : -1);
    key.insert(key.end(), array->layout.shape.begin(), array->layout.shape.end());
    key.insert(key.end(), array->layout.strides.begin(), array->layout.strides.end());
  }
  for (const auto &[first, second] : run.overlaps)
    key.push_back(static_cast<int64_t>(first * inputs.size() + second));
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
  }

  run.inputs = layouts_from_zero(inputs);
  std::vector<size_t> addresses;
  for (const ArrayOrNumber &input : inputs) {
    const Array *array = std::get_if<Array>(&input);
    run.aligned.push_back(!array || array->is_aligned(array->type.size));
    addresses.push_back(array ? first_address(*array) : 0);
  }
  auto plan = std::make_shared<const FusedPlan>(*context_, machine_, graph_, run, addresses);
  const std::lock_guard lock(mutex_);
  if (plans_.size() >= most_plans) plans_.clear();
  return plans_[std::move(key)] = std::move(plan);
}

std::vector<LaunchDescription> FusedRunner::compile(Inputs inputs) {
  return plan_for(inputs)->descriptions();
}

void FusedRunner::run(Inputs inputs, const std::function<void(size_t, Array)> &deliver) {
  plan_for(inputs)->run(inputs, deliver);
}

} // namespace ga::array
