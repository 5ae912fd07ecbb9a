// Runs a fold as a reduction or as a scan.
#pragma once

#include "array/codegen/fold_passes.hpp"
#include "array/codegen/generated_kernel.hpp"
#include "array/codegen/memo.hpp"

namespace ga::array {

class FoldRunner {
public:
  FoldRunner(Context &context, Fold fold);

  Context &context() const { return *context_; }
  const Variables &variables() const { return fold_.variables; }

  /// Builds one kernel, which shows whether the fold compiles.
  void prepare();

  /// The arrays suit the variables, and the inputs have one shape. Each scalar fills whole words.
  void reduce(std::vector<Array> arrays, std::span<const unsigned> axes,
              const PackedArguments &scalars = {});

  /// For a fold of one output and one input, which have one shape.
  void scan(Array output, Array input, unsigned axis);

private:
  struct Work {
    FoldPass pass;
    FoldSpace space;
    std::vector<Buffer *> buffers;
    size_t count = 0;
    PackedArguments scalars = {};
    bool may_narrow = true; ///< Totals can hold indices, so passes must agree on their width.
  };

  std::vector<Operand> operands_for(const Work &work) const;
  GeneratedKernel &kernel_for(FoldPass pass, const FoldVariant &variant);
  std::pair<FoldPlan, GeneratedKernel *> plan_for(const Work &work, decltype(&plan_scan) planner);
  void launch(const Work &work, const FoldPlan &plan, GeneratedKernel &kernel, Buffer &totals);
  void reduce(const Work &work);
  void scan(const Work &work);

  Ref<Context> context_;
  Machine machine_;
  Fold fold_;
  Memo<std::pair<FoldPass, FoldVariant>, GeneratedKernel> kernels_;
};

} // namespace ga::array
