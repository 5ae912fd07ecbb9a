// The time of work on a context's stream: by the device's clock, until that tells a falsehood.
#pragma once

#include "core/device/context.hpp"

namespace ga {

class Stopwatch {
public:
  using Work = std::function<void()>;

  explicit Stopwatch(Context &context) : context_(context) {}

  /// The least seconds of `rounds` runs of `work`, which follow `prepare`. Both only queue work.
  double time(const Work &prepare, const Work &work, size_t rounds = 1);
  /// Once it is, it stays so. The host's times are longer, by the cost of a wait.
  bool is_on_host() const { return is_on_host_; }

private:
  std::optional<double> on_device(const Work &work, size_t rounds);
  double on_host(const Work &work, size_t rounds);

  Context &context_;
  bool is_on_host_ = false;
};

} // namespace ga
