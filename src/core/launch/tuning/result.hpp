// A tuned shape, and the launches that it is for.
#pragma once

#include "core/launch/scheduler.hpp"

#include <optional>

namespace ga {

/// Requests to the scheduler that share a result.
struct ProblemClass {
  size_t nd = 1;
  Extent size{}; ///< Each n is at most 2 to this power, and more than half of that.
  size_t shared = 0;
  Extent grid{}; ///< As the caller fixed them, else 0.
  Extent block{};

  static ProblemClass of(const Extent &n, const Shape &given, size_t shared);
  bool operator==(const ProblemClass &) const = default;
};

struct TunedShape {
  ProblemClass problem;
  Extent max_grid{}; ///< For a kernel that loops. 0 means as many blocks as cover n.
  Extent block{};

  /// From the best shape for `n`.
  static TunedShape of(const ProblemClass &problem, const Extent &n, const Shape &best);
  /// The shape for any n of the class. None if it would not cover n, or could not be launched.
  std::optional<Shape> fit(const ga_device_info &device, const KernelFacts &kernel,
                           const Extent &n) const;
};

} // namespace ga
