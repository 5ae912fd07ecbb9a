// Runs a shape on a checked build of the kernel, before the kernel itself gets it.
#pragma once

#include "core/launch/kernel.hpp"
#include "core/launch/tuning/outputs.hpp"

namespace ga {

class CheckedTrial {
public:
  /// It builds nothing until it is asked. `start` has the scheduler's shape.
  CheckedTrial(Kernel &kernel, const Launch &start, const Arguments &arguments, Outputs &outputs)
      : kernel_(kernel), start_(start), arguments_(arguments), outputs_(outputs) {}

  /// The kernel's mistake in this shape. There is none to tell of where the kernel cannot be
  /// checked, or where it makes one in the scheduler's shape too, which no other shape is to blame
  /// for.
  std::optional<std::string> mistake_in(const Shape &shape);

private:
  Ref<Kernel> checked_kernel() const;
  std::optional<std::string> run(const Shape &shape);

  Kernel &kernel_;
  Launch start_;
  const Arguments &arguments_;
  Outputs &outputs_;
  bool is_prepared_ = false;
  Ref<Kernel> checked_;
};

} // namespace ga
