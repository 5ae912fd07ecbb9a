// Runs an expression on each element of arrays. It can name the element's index as ga_position.
#pragma once

#include "array/codegen/generated_kernel.hpp"
#include "array/codegen/memo.hpp"

namespace ga::array {

class Elementwise {
public:
  Elementwise(Context &context, Expression expression);

  Context &context() const { return *context_; }
  const Variables &variables() const { return expression_.variables; }

  /// Builds the kernel for contiguous arrays, which shows whether the expression compiles.
  void prepare();

  /// The arrays suit the variables, and have one shape, but for those that are taken as pointers.
  /// Each scalar fills whole words.
  void run(std::vector<Array> arrays, const PackedArguments &scalars = {});

private:
  GeneratedKernel &kernel_for(const ElementwiseVariant &variant);

  Ref<Context> context_;
  Machine machine_;
  Expression expression_;
  Memo<ElementwiseVariant, GeneratedKernel> kernels_;
};

} // namespace ga::array
