#include "core/launch/tuning/checked_trial.hpp"

#include <utility>

namespace ga {

Ref<Kernel> CheckedTrial::checked_kernel() const try {
  // Another build would have its own variables, with other values.
  const bool uses_variables = kernel_.entry().function->reach != Reach::arguments &&
                              !kernel_.entry().module->binary()->variables.empty();
  if (kernel_.signature().checks != GA_CHECKS_NONE || uses_variables) return {};
  const Ref<Program> program = kernel_.program().checked_twin();
  return program ? make_ref<Kernel>(*program, kernel_.name(), 0) : Ref<Kernel>();
} catch (const Error &error) {
  if (error.code() == GA_MEMORY_ERROR) throw;
  return {};
}

std::optional<std::string> CheckedTrial::run(const Shape &shape) {
  Context &context = kernel_.context();
  gpuorder order = default_order;
  order.stream = &context.stream();
  outputs_.reset();
  try {
    checked_->launch_checked({shape, start_.shared, start_.is_cooperative}, arguments_, order);
    context.stream().sync();
  } catch (const Error &error) {
    if (error.code() == GA_KERNEL_ERROR) return error.what();
    // The checks take registers and memory, so a shape may be over a limit only with them.
    if (error.code() != GA_VALUE_ERROR) throw;
  }
  return std::nullopt;
}

std::optional<std::string> CheckedTrial::mistake_in(const Shape &shape) {
  if (shape == start_.shape) return std::nullopt;
  if (!std::exchange(is_prepared_, true)) {
    checked_ = checked_kernel();
    if (checked_ && run(start_.shape)) checked_ = {};
  }
  return checked_ ? run(shape) : std::nullopt;
}

} // namespace ga
