#include "array/codegen/fold_passes.hpp"

#include <algorithm>
#include <numeric>

namespace ga::array {

Variables variables_of(const Fold &fold, FoldPass pass) {
  Variables variables = fold.variables;
  auto &arrays = variables.arrays;
  const auto outputs = static_cast<ptrdiff_t>(variables.output_count());
  if (pass.from_totals) {
    arrays.erase(arrays.begin() + outputs, arrays.end());
    arrays.push_back(input("ga_given", fold.total));
  }
  if (pass.to_totals) {
    arrays.erase(arrays.begin(), arrays.begin() + outputs);
    arrays.insert(arrays.begin(), output("ga_kept", fold.total));
  }
  return variables;
}

Fold fold_of(Fold fold, FoldPass pass) {
  fold.variables = variables_of(fold, pass);
  if (pass.from_totals) {
    fold.map = "ga_given";
    fold.before_map.clear();
    fold.combine_in_order.clear();
  }
  if (pass.to_totals) fold.finish = "ga_kept = a";
  return fold;
}

FoldSpace space_of(std::vector<const Layout *> layouts, std::span<const unsigned> axes,
                   bool has_positions) {
  const Sizes &shape = layouts[0]->shape;
  const Layout spans{shape, Strides(shape.size()), 0, 1};
  Layout positions = spans;
  size_t stride = has_positions ? 1 : 0;
  for (size_t listed = axes.size(); listed-- > 0; stride *= shape[axes[listed]])
    positions.strides[axes[listed]] = static_cast<int64_t>(stride);

  layouts.insert(layouts.end(), {&spans, &positions});
  FoldSpace space{starts_of(layouts), {}, {}};
  size_t axis = shape.size();
  for (Axis &each : axes_of(layouts))
    (std::ranges::count(axes, --axis) ? space.folded : space.kept).push_back(std::move(each));
  return space;
}

FoldSpace with_operands(FoldSpace space, const std::vector<size_t> &operands) {
  const auto select = [&](Strides &values) {
    Strides selected(operands.size() + 2);
    std::ranges::transform(operands, selected.begin(),
                           [&](size_t operand) { return values[operand]; });
    values = std::move(selected);
  };
  select(space.starts);
  for (Axes *axes : {&space.kept, &space.folded})
    for (Axis &axis : *axes) {
      select(axis.strides);
      axis.parts = axis.size;
    }
  return space;
}

FoldSpace over_spans(FoldSpace space) {
  space.folded = {space.kept.back()};
  space.kept.pop_back();
  return space;
}

FoldSpace over_totals(const FoldPlan &plan, size_t outputs) {
  std::vector<size_t> operands(outputs);
  std::iota(operands.begin(), operands.end(), 0);
  operands.push_back(plan.space.spans_operand());
  return with_operands(over_spans(plan.space), operands);
}

} // namespace ga::array
