// What a kernel's threads do together, and what that asks of a device.
#pragma once

#include "frontend/opencl/objects.hpp"

namespace ga::frontend::opencl {

struct Cooperation {
  Cooperation(Value function, const Objects &objects, const LibraryCalls &calls);

  /// The same on a device that has no warps, if it `suits_turns`.
  Cooperation in_turns() const;

  /// Whether it calls on its warp at all.
  bool uses_warps = false;
  bool counts_at_barriers = false;
  /// Why a barrier at each call cannot stand in for warps, with the line. Empty if it can.
  std::string needs_warps;
  /// Whether lanes that run as one vector will do for that, or it takes NVIDIA's own.
  bool suits_sub_groups = false;
  /// Whether taking turns will. It cannot tell which lanes a GPU would run together.
  bool suits_turns = false;
  /// Some threads may have returned when others come to a barrier. CUDA counts them as arrived, and
  /// OpenCL leaves it undefined. So the kernel becomes one loop, which no thread leaves early: in
  /// each turn a thread runs to its next barrier, and the loop's own barrier is the only real one.
  bool takes_turns = false;
};

/// Whether the instruction is a barrier, or a call that a warp's threads make together.
bool waits(Value instruction);
/// Whether one stands under a condition that is neither a loop's nor that of a bare return. The
/// function must have no dead ends, and no loop with two ways in.
bool waits_in_a_branch(Value function);

} // namespace ga::frontend::opencl
