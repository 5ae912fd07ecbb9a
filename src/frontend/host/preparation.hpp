// What must change in a module that was made for a GPU, before LLVM's passes see it.
#pragma once

#include "frontend/device_code.hpp"
#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// Before version 18, LLVM aligns a struct's 128-bit integers otherwise for x86-64 than Clang has.
void refuse_misplaced_integers(const DeviceCode &device, const ga_sink &sink);
/// Those of functions, so that the tuner can put them back.
void list_static_variables(DeviceCode &device);
/// LLVM takes __restrict__ to mean that nothing changes the memory during a barrier.
void forget_restrict(Code &code, Value function);
/// Clang marks even pure calls as convergent, which keeps LLVM from moving or vectorising them.
void forget_convergence(Value function);
/// A vector that is not as well aligned as its type says would end the process.
void forget_alignment(Value function);

} // namespace ga::frontend::host
