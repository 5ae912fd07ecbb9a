// The lines that a kernel's failures name.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// It takes the site and a predicate, and gives the count.
constexpr const char *sited_barrier = "__ga_barrier_at";

/// Gives barriers, warps' calls, traps and assertions what their messages need, so that the line
/// tables can go.
void name_sites(Code &code);

/// The text of the line of a call that `is_warp_exchange`.
Value site_of_exchange(const Code &code, Value call);

} // namespace ga::frontend::host
