// Finds the lanes that come to a warp's call after the others have made theirs.
#pragma once

#include "frontend/host/lanes.hpp"

#include <array>
#include <tuple>

namespace ga::frontend::host {

/// A gang's lanes cannot wait for the rest of their mask. That does no harm if the rest go on to
/// return, or to a barrier. If they make such a call later, a GPU would have paired the two, so the
/// launch fails. A kernel whose calls the whole warp is known to reach gets no code from this.
class Latecomers {
public:
  /// The code is at the start of the gang's function, where all lanes that exist are active.
  explicit Latecomers(Lanes &lanes);

  /// For each of the kernel's instructions, before it is written.
  void watch(Value instruction);

private:
  /// Only calls of one kind pair up.
  enum Kind : size_t { shuffle, vote, sync, kind_count };

  void check(Value call, Kind kind);
  void note_absent(Value call, Kind kind);
  void forget();
  Value named_by(Value mask);
  Value read(Value variable);

  Lanes &lanes_;
  Code &code_;
  Value existing_;
  /// Variables: the lanes that a call has gone without, and those that made such calls.
  std::array<Value, kind_count> absent_{};
  Value ahead_ = nullptr;
  /// The block, mask and kind of the last call. Another like it has nothing new to show.
  std::tuple<Label, Value, Kind> last_{};
};

} // namespace ga::frontend::host
