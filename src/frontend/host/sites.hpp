// The lines that a kernel's failures name.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// It takes the site and a predicate, and gives the count.
constexpr const char *sited_barrier = "__ga_barrier_at";

/// Gives barriers, traps and assertions what their messages need, so that the line tables can go.
void name_sites(Code &code);

} // namespace ga::frontend::host
