// A gang's loads, stores and atomics. Only the active lanes touch memory.
#pragma once

#include "frontend/host/lanes.hpp"

namespace ga::frontend::host {

enum class Access {
  same,      ///< Every lane has one address, or is likely to.
  adjacent,  ///< One vector.
  scattered, ///< One for each lane.
};

/// Of a load or a store.
Access access_of(const Code &code, const GangAnalysis &analysis, Value instruction);

/// With `unrolls`, a scattered access has code for each lane, which is faster than a loop over them
/// and slower to compile.
Value load_lanes(Lanes &lanes, Value load, bool unrolls);
void store_lanes(Lanes &lanes, Value store, bool unrolls);
Value update_lanes(Lanes &lanes, Value atomic);

} // namespace ga::frontend::host
