// Runs a graph on arrays, with a plan that is kept for their layouts.
#pragma once

#include "array/codegen/generated_kernel.hpp"
#include "array/expr/graph.hpp"
#include "array/run/eager.hpp"

#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace ga::array {

class FusedPlan;

struct LaunchDescription {
  std::string summary;
  std::string source = {}; ///< Empty for what is not a generated kernel.
};

/// Threads may share it, but not while its graph is edited.
class FusedRunner {
public:
  using Inputs = std::span<const ArrayOrNumber>;

  explicit FusedRunner(Context &context);

  const ExprGraph &graph() const { return graph_; }
  ExprGraph &edit();

  void check_input_count(size_t count) const;
  Sizes shape_of(NodeId value, Inputs inputs) const;
  /// Builds what a run needs.
  std::vector<LaunchDescription> compile(Inputs inputs);
  /// `deliver` gets the outputs before any work is queued, so that it may fail.
  void run(Inputs inputs, const std::function<void(size_t, Array)> &deliver);

private:
  /// All that a plan depends on.
  using Key = std::vector<int64_t>;

  void check(Inputs inputs) const;
  std::shared_ptr<const FusedPlan> plan_for(Inputs inputs);

  Ref<Context> context_;
  Machine machine_;
  ExprGraph graph_;
  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const FusedPlan>> plans_;
};

} // namespace ga::array
