// A collective on arrays: its checks, and the copies that make arrays fit for an engine.
#pragma once

#include "array/collectives/communicator.hpp"
#include "array/ops/array.hpp"

namespace ga::collectives {

/// Fails unless the operation's opcode and root are in range.
void check_operation(const Communicator &comm, const Operation &operation);

/// `src` is absent where a broadcast is received, and `dst` where nothing is.
void run(Communicator &comm, const Operation &operation, const std::optional<array::Array> &src,
         const std::optional<array::Array> &dst);

} // namespace ga::collectives
