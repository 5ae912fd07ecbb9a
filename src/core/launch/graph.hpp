// Launches, fills and copies that are recorded once and replayed.
#pragma once

#include "core/launch/kernel.hpp"
#include "core/memory/copy.hpp"

#include <variant>

struct gpugraph {};

namespace ga {

class Graph final : public gpugraph, public Recorder, public Counted<Graph> {
public:
  /// Starts recording the calling thread's work.
  explicit Graph(Context &context);
  ~Graph();

  void record(const Move &move) override;
  void record(const Entry &entry, const Launch &launch, const Hints &hints,
              const Arguments &arguments);
  void end();

  size_t step_count();
  const Signature &signature(size_t step);
  void set_argument(size_t step, size_t index, const void *value);
  void replace(Buffer &from, Buffer &to);
  void launch(const gpuorder &order);

private:
  struct KernelStep {
    Entry entry;
    Launch launch;
    Hints hints;
    KeptArguments arguments;
    bool is_changed = false;
    CheckedArguments checked{};

    /// It lasts until the next call.
    ga_launch native();
  };
  using Step = std::variant<KernelStep, Move>;

  /// Adds all of its steps, or none.
  void record(const Graph &inner);
  KernelStep &kernel_step(size_t step);
  void check_ended() const;
  void check_replacement(Buffer &from, Buffer &to) const;
  void prepare();
  void make_native();
  void queue(ga_stream stream);

  Ref<Context> context_;
  const ga_graph_table *table_ = nullptr;
  std::atomic<size_t> checks_{GA_CHECKS_NONE}; ///< The greatest of its steps'.

  // The context's lock guards these.
  std::deque<Step> steps_;
  bool is_recording_ = true;
  std::vector<Access> accesses_;
  bool accesses_are_stale_ = true;
  std::vector<size_t> changed_steps_;
  std::vector<size_t> native_indices_; ///< A step of no bytes is not passed on.
  std::unique_ptr<Resource> native_;
};

} // namespace ga
