// Ends loops that a fault might keep going: a load that is not made gives zero, for which a search
// might never end, and threads may wait for a store that is not made.
#pragma once

#include "frontend/checks/bounds.hpp"

namespace ga::frontend::checks {

bool is_block_barrier(Value instruction);
bool is_warp_meeting(Value instruction);
/// Whether it is an atomic, or a load or store that is meant for other threads to see.
bool is_synchronising(const Access &access);

/// `state` is the thread's __ga_thread_checks. The kernel must have no switch.
void leave_loops_after_fault(Emitter &out, Value kernel, const HiddenParams &hidden, Value state);

} // namespace ga::frontend::checks
