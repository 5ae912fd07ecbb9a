#include "array/run/elementwise.hpp"

#include "array/run/stand_ins.hpp"

namespace ga::array {

Elementwise::Elementwise(Context &context, Expression expression)
    : context_(&context), machine_(machine_of(context)), expression_(std::move(expression)) {}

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
  if (arrays[0].layout.count() == 0) return;
  const StandIns stand_ins(arrays, variables().arrays, true);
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
