// The memory that a kernel may write while it is tuned: what it held, and what it should hold.
#pragma once

#include "core/compile/module.hpp"
#include "core/launch/tuning/suspects.hpp"

namespace ga {

class Outputs {
public:
  struct Output {
    std::string name;
    int typecode = GA_OPAQUE;
    bool is_variable = false;
    Ref<Buffer> live;
    Ref<Buffer> original;
    Ref<Buffer> expected;
    bool starts_as_zeros = false;
    /// The bytes that a run changes, once that is known.
    std::optional<std::pair<size_t, size_t>> changed;
  };

  /// Copies every buffer that the signature lets the kernel write.
  Outputs(const Signature &signature, const Arguments &arguments, double tolerance);
  Outputs(const Outputs &) = delete;
  Outputs &operator=(const Outputs &) = delete;
  ~Outputs();

  const std::vector<Output> &all() const { return outputs_; }
  /// Takes on this module's variables, in place of the last one's.
  void watch_variables(Module &module);

  /// Keeps what `run` writes as the reference.
  void take_reference(const std::function<void()> &run);
  /// After a run: why its output is not the reference's, if it is not.
  std::optional<std::string> difference();
  /// After a run: learns what undo() must undo.
  void note_changes();
  /// After a run: whether floating-point numbers change, and need not be undone before the next.
  bool may_drift(const std::function<void()> &run);

  bool is_unchanged() const;
  bool has_undo(bool numbers_too) const;

  /// These three queue copies. This one prepares for a run.
  void reset();
  /// Takes back only what a run changes: floating-point numbers if asked, and all else always.
  void undo(bool numbers_too);
  /// Leaves the bytes that the caller had.
  void put_back();

private:
  void add(std::string name, int typecode, Buffer &buffer, bool is_variable);
  /// The pieces at `offset` of the live buffer and of another, or of zeros for null.
  std::pair<std::string_view, std::string_view> pieces(Buffer &live, Buffer *other, size_t offset);
  std::pair<size_t, size_t> changed_bytes(const Output &output);
  bool repeats_itself(const std::function<void()> &run);

  double tolerance_;
  std::vector<Output> outputs_;
  SuspectFinder finder_;
  std::string live_piece_;
  std::string other_piece_;
};

} // namespace ga
