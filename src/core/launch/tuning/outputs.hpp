// The memory that a kernel may write while it is tuned: what it starts as, and what it should hold.
#pragma once

#include "core/compile/module.hpp"
#include "core/launch/tuning/sandbox.hpp"
#include "core/launch/tuning/suspects.hpp"

namespace ga {

class Outputs {
public:
  /// The module's variables cannot be copied, so they are written in place, and put back.
  Outputs(const std::vector<Part> &parts, Module &module, double tolerance);
  Outputs(const Outputs &) = delete;
  Outputs &operator=(const Outputs &) = delete;
  ~Outputs();

  /// Keeps what `run` writes as the reference. Fails if that is too little to judge others by.
  void take_reference(const char *kernel, bool has_rivals, const std::function<void()> &run);
  /// After a run: what it did wrong, if anything.
  std::optional<std::string> fault();

  /// An output with no filler, in whose margin a write of what is there already would not show.
  struct Unmarked {
    size_t size;
    int typecode;
    bool is_changed;
  };
  std::vector<Unmarked> unmarked() const;

  bool has_undo() const;

  /// These three queue copies. This one prepares for a run.
  void reset();
  /// Takes back what a run changes and the next may read.
  void undo();
  /// Leaves the variables as the caller had them.
  void put_back();

private:
  using Range = std::pair<size_t, size_t>;

  struct Watched : Part {
    Bytes expected{};
    Range changed{};
    bool is_variable = false;
    /// What it starts as, if the kernel gives the same answer whatever it held.
    std::optional<Bytes> stand_in{};

    bool is_output() const { return role == Role::output; }
    bool is_changed() const { return changed.first < changed.second; }
    bool needs_undo() const { return is_changed() && !stand_in; }
  };

  /// Reads the piece at `offset` of both, and says whether they are equal.
  bool agree(const Watched &part, const Bytes &other, size_t offset);
  Range differing(const Watched &part, const Bytes &other);
  bool is_zero(const Watched &part);
  void excuse_untouched(const Watched &part, size_t offset);
  std::optional<std::string> difference(double tolerance, const Watched *filled = nullptr);
  std::optional<std::string> trespass();
  bool try_as_overwritten(Watched &part, const std::function<void()> &run);

  double tolerance_;
  std::vector<Watched> parts_;
  SuspectFinder finder_;
  std::string live_piece_;
  std::string other_piece_;
};

} // namespace ga
