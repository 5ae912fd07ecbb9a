// Turns __shared__ variables into places in the memory that a block is given.
#pragma once

#include "frontend/host/code.hpp"

#include <unordered_map>

namespace ga::frontend::host {

/// It takes 1 for the dynamic part, or 0, and gives its address.
constexpr const char *shared_start = "__ga_shared_start";

/// Gives the bytes of each kernel. What any other function uses comes first in them all.
std::unordered_map<Value, size_t> place_shared_variables(Code &code, const Values &kernels);

/// What a pointer may have been computed from.
Values origins_of(Value pointer);
/// Whether they may have come from one variable or parameter.
bool may_overlap(Value address, Value other);
bool is_in_shared_memory(Value pointer);
/// It points into a variable of the thread's own.
bool is_local(Value pointer);

} // namespace ga::frontend::host
