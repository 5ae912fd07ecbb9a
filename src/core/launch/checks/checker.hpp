// The host's side of a context's checked kernels: what their launches pass, and what they report.
#pragma once

#include "core/compile/program.hpp"
#include "core/launch/arguments.hpp"

#include <gpuarray/backend_checks.h>

namespace ga {

/// What the launch of a checked kernel points to.
struct CheckedArguments {
  std::vector<void *> addresses;
  std::vector<size_t> sizes;
  std::vector<uint64_t> facts;

  void pass_in(ga_launch &launch) const;
};

class Checker : public ContextPart, public FaultSource {
public:
  explicit Checker(Context &context);
  /// It prints a fault that no wait has raised, and so does the process's exit.
  ~Checker() override;

  /// Comes before a function's first launch, without the context's lock.
  static Checker &admit(const Entry &entry);

  /// Brings the device's table of allocations up to date. The result keeps it so until the launch
  /// that needs it is queued. Comes before the context's lock.
  [[nodiscard]] std::unique_lock<std::mutex> hold_allocations();

  /// Adds the hidden arguments, which are kept in `storage`. These need the context's lock.
  void extend(ga_launch &launch, const Function &function, const Arguments &arguments,
              CheckedArguments &storage);
  /// Comes before work is queued, so that note_launch() needs no memory.
  void expect_launch(const Lane &lane);
  void note_launch(Mark mark) noexcept { unread_[mark.lane->number] = mark; }
  /// Another library will launch a kernel whenever it likes.
  void note_capture() { is_captured_ = true; }

  void raise_faults(bool forgets) override;

private:
  struct Known {
    Signature signature;
    std::vector<std::string> texts;
  };

  std::shared_ptr<Resource> new_memory(size_t bytes);
  void clear(const Resource &memory, size_t bytes);
  void await_launches();
  ga_fault_report read_report(size_t bytes);
  std::string message_of(const ga_fault_report &report) const;
  void print_unraised_fault();
  static void print_all_at_exit();

  Context &context_;

  /// Guards what follows, and is taken before the context's lock.
  std::mutex mutex_;
  std::shared_ptr<Resource> stream_; ///< Outside the timeline, so that it waits for no work.
  std::shared_ptr<Resource> report_;
  std::map<std::string, size_t> numbers_;
  std::vector<Known> known_;
  std::vector<uint64_t> uploaded_;
  bool has_report_ = false; ///< One was seen, and not cleared.

  // The context's lock guards these.
  std::shared_ptr<Resource> allocations_;
  std::array<ga_memory, 2> hidden_{};
  std::vector<Mark> unread_; ///< For each lane, a launch whose end no read of the report followed.
  bool is_captured_ = false;
};

} // namespace ga
