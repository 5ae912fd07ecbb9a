#include "array/run/elementwise.hpp"

#include "array/run/stand_ins.hpp"

#include <algorithm>

namespace ga::array {

Elementwise::Elementwise(Context &context, Expression expression)
    : context_(&context), machine_(machine_of(context)), expression_(std::move(expression)) {
  if ((expression_.statements + expression_.preamble).find("ga_position") != std::string::npos)
    expression_.variables.arrays.push_back(
        {"ga_position", element_of(GA_UBYTE), false, false, false, Passed::position});
}

GeneratedKernel &Elementwise::kernel_for(const ElementwiseVariant &variant) {
  return kernels_.get(variant, [&] {
    return std::make_unique<GeneratedKernel>(*context_,
                                             elementwise_source(expression_, variant, machine_));
  });
}

void Elementwise::prepare() {
  const size_t count = variables().arrays.size();
  const std::vector<Operand> operands = operands_of(variables().arrays, {});
  kernel_for(plan_elementwise({}, Starts(count), operands, machine_).variant);
}

void Elementwise::run(std::vector<Array> arrays, const PackedArguments &scalars) {
  const std::vector<Variable> &declared = variables().arrays;
  const auto first = static_cast<size_t>(
      std::ranges::find(declared, Passed::element, &Variable::as) - declared.begin());
  if (arrays[first].layout.count() == 0) return;
  const StandIns stand_ins(arrays, declared, true);
  for (size_t k = 0; k < declared.size(); ++k) {
    const Sizes &shape = arrays[first].layout.shape;
    if (declared[k].as == Passed::pointer) {
      arrays[k].layout.shape = shape;
      arrays[k].layout.strides = Strides(shape.size());
    } else if (declared[k].as == Passed::position) {
      arrays.push_back({arrays[first].buffer, contiguous(shape, 1, Order::c), declared[k].type});
    }
  }
  const std::vector<const Layout *> layouts = layouts_of(arrays);
  const std::vector<Buffer *> buffers = buffers_of(arrays);
  const std::vector<Operand> operands = operands_of(variables().arrays, buffers);
  const auto [plan, kernel] = plan_that_fits(
      machine_,
      [&](const Machine &machine) {
        return plan_elementwise(axes_of(layouts), starts_of(layouts), operands, machine);
      },
      [&](const ElementwisePlan &made) -> auto & { return kernel_for(made.variant); });
  PackedArguments words = plan.words(operands);
  words.insert(words.end(), scalars.begin(), scalars.end());
  kernel->launch(plan.threads, plan.block, words, buffers);
  stand_ins.write_back();
}

} // namespace ga::array
