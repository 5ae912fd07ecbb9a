// Which instructions become part of an expression, and which get a variable or a statement.
#pragma once

#include "frontend/opencl/ir.hpp"

#include <unordered_set>

namespace ga::frontend::opencl {

/// Those that are written where they are used. No load moves past a store, and only what costs
/// nothing is written twice.
std::unordered_set<Value> folded_instructions(Value function);

bool has_effect(Value instruction);
/// The blocks in which `user` reads `value`. A phi reads it on the way in.
std::vector<Block> reading_blocks(Value user, Value value);

} // namespace ga::frontend::opencl
