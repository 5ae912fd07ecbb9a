// A handle to a kernel, with arguments and settings of its own.
#pragma once

#include "core/compile/program.hpp"
#include "core/launch/arguments.hpp"
#include "core/launch/checks/checker.hpp"
#include "core/launch/scheduler.hpp"
#include "core/launch/tuning/tuned_shapes.hpp"

struct _gpukernel {};

namespace ga {

/// All of a launch but its arguments and its order.
struct Launch {
  Shape shape;
  size_t shared = 0;
  bool is_cooperative = false;

  bool operator==(const Launch &) const = default;
};

/// Where a launch's arguments are. With neither, they are the ones that were set.
struct GivenArguments {
  void *const *list = nullptr;
  const void *packed = nullptr;
  size_t packed_size = 0;
  uint64_t natives = 0; ///< As in a gpucall.
};

/// The form that a backend takes. It points into `arguments`.
ga_launch native_launch(const Function &function, const Launch &launch, const Arguments &arguments);

/// Refuses __local arguments that, with `shared` more bytes, a block cannot have.
void check_locals(const Entry &entry, const Arguments &arguments, size_t shared);

/// Gives the function these hints, if it has others. Needs the context's lock.
void apply_hints(const Context &context, Function &function, const Hints &hints);

class Kernel : public _gpukernel, public Counted<Kernel> {
public:
  /// Waits for the build. `flags` are GA_USE_* bits.
  Kernel(Program &program, std::string_view name, int flags);
  struct Like {
    const Kernel &model;
  };
  /// Another handle to the same kernel, with none of the model's arguments or settings.
  explicit Kernel(Like like);
  /// Refuses flags that the device cannot meet, which is worth knowing before a build.
  static void check_flags(const Context &context, int flags);

  Context &context() const { return context_; }
  Program &program() const { return *program_; }
  const Entry &entry() const { return entry_; }
  const Signature &signature() const { return entry_.function->signature; }
  const char *name() const { return signature().name.c_str(); }
  const std::vector<int> &types() const { return types_; }
  /// Checks the caller's own list, and keeps it for types().
  void declare_types(std::span<const int> types);

  /// For the library's own kernels, whose structs and integers hold none. It counts where the
  /// backend did not read the code, and comes before any launch.
  void declare_no_addresses();

  void set_argument(size_t index, const void *value);
  void set_local(size_t index, size_t bytes);
  void set_stream(Stream *stream);
  size_t hint(int setting);
  void set_hint(int setting, size_t value);

  const KernelFacts &facts() const { return facts_; }
  const std::string &tuning_key() const { return tuned_.key(); }
  /// Fills the zeros of `shape`, from a tuned shape if there is one.
  Shape schedule(const Extent &n, const Shape &shape, SharedNeed shared = {});
  Shape schedule_untuned(const Extent &n, const Shape &shape, SharedNeed shared);
  /// The nearest shape to `chosen` whose blocks can all be resident together, or a refusal.
  Shape made_resident(const Shape &chosen, const Extent &n, const Launch &given) const;
  size_t resident_blocks(size_t block, size_t shared) const;

  void launch(const Launch &launch, const GivenArguments &given,
              const gpuorder &order = default_order);
  KeptArguments keep_arguments(const GivenArguments &given);
  /// The arguments were checked against these parameters, or equal ones.
  void launch_checked(const Launch &launch, const Arguments &arguments, const gpuorder &order);
  void stage(const Launch &launch, const GivenArguments &given);
  void launch_staged(const gpuorder &order);

private:
  void prepare_arguments();
  KernelFacts facts_for(SharedNeed shared) const;
  void check(const Launch &launch) const;
  void check_cooperative_support() const;
  void check_resident(const Launch &launch) const;
  const Arguments &arguments_for(const GivenArguments &given);
  void launch_captured(const Launch &launch, const GivenArguments &given, const gpuorder &order);
  void submit(const Launch &launch, const Arguments &arguments, const gpuorder &order);
  void submit_checked(Submission &work, ga_launch native, const Arguments &arguments);
  std::unique_lock<std::mutex> hold_allocations();
  Hints hints_in_force() const;

  Ref<Program> program_;
  Entry entry_;
  Context &context_;
  Stream &program_stream_;
  bool loops_;
  std::vector<int> types_;
  KernelFacts facts_;
  TunedShapes tuned_;
  Checker *checker_ = nullptr; ///< Null unless the kernel was built with checks.

  // The context's lock guards these.
  std::unique_ptr<KeptArguments> stored_;
  Arguments scratch_;
  std::vector<Access> accesses_;  ///< The module, and room for the arguments and all memory.
  History *all_memory_ = nullptr; ///< Null unless a launch may reach anywhere.
  std::optional<Launch> checked_;
  std::optional<Launch> staged_;
  Ref<Stream> stream_;
  Hints hints_;
  std::optional<std::pair<SharedNeed, KernelFacts>> facts_with_shared_;
};

} // namespace ga
