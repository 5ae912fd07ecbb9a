// The checked mode: a pass that makes kernels do as backend_checks.h says.
#pragma once

#include "frontend/device_code.hpp"

namespace ga::frontend {

/// Comes before any pass, which might make a load that the source does not, or drop one through a
/// null pointer.
void keep_accesses_as_written(LLVMModuleRef module);

/// Gives each kernel its `checks`, or else a `problem`. With `finds_races`, kernels call
/// __ga_watch_access and __ga_watch_meeting, which headers/checks.h declares.
void add_checks(DeviceCode &code, const ga_sink &sink, bool finds_races);

} // namespace ga::frontend
