// Follows a pointer back through the arithmetic that a kernel does on addresses as integers.
#pragma once

#include "frontend/accesses.hpp"

namespace ga::frontend::checks {

/// As base_of(), and also for `(float *)((size_t)p + 4)`, and for `q + (p - q)`, which give p's.
LLVMValueRef source_of(LLVMValueRef pointer);

/// As origins_of(), by source_of().
inline Values objects_of(LLVMValueRef pointer) { return origins_of(pointer, source_of); }

/// The p of a word that is `p - (p & 3)` or `p & ~3` and gets a compare-and-swap, as an atomic on a
/// half or a byte is made. Null for any other.
LLVMValueRef part_of_swapped_word(LLVMValueRef word);

} // namespace ga::frontend::checks
