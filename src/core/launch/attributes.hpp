// What is known of a compiled kernel, with a context or without one.
#pragma once

#include "core/compile/program.hpp"

namespace ga {

class KernelAttributes {
public:
  /// From the driver.
  explicit KernelAttributes(const Entry &entry);
  /// From the driver if the program has a context, else from the compiler.
  static KernelAttributes of(Program &program, size_t index);

  size_t get(int attribute) const;
  gpuoccupancy occupancy(size_t block, size_t shared) const;
  /// The blocks that the whole device holds at once, in whole clusters. Needs a context.
  size_t resident_blocks(size_t block, size_t shared) const;

private:
  KernelAttributes(const ga_device_info &device, const Signature &signature);

  const ga_device_info &device_;
  const Signature &signature_;
  ga_function_info values_;
  Context *context_ = nullptr;
  const Function *function_ = nullptr;
};

gpukernel_info describe_kernel(const Signature &signature);
gpuparam describe_param(const Signature &signature, size_t index);

} // namespace ga
