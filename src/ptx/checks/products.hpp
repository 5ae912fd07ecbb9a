// The assembler fuses a product with the sums that take it, if all are in its basic block. Checks
// split blocks, and so would change the last bits of results.
#pragma once

#include "ptx/instructions.hpp"

#include <span>
#include <string>

namespace ga::ptx {

/// For each instruction, code that comes right before it, and computes such products again.
std::vector<std::string> repeated_products(std::span<const Instruction> code);

} // namespace ga::ptx
