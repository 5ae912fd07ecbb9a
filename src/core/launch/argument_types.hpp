// Which types of values and of elements a parameter takes.
#pragma once

#include "core/compile/binary.hpp"

#include <span>
#include <vector>

namespace ga {

/// Whether a parameter whose type is not known has the size of a pointer.
inline bool may_take_buffer(const Param &param) {
  return (param.flags & GA_PARAM_UNTYPED) && param.size == sizeof(ga_memory);
}

/// Refuses a list of type codes by which the kernel would misread its arguments.
void check_types(const Signature &signature, std::span<const int> types);

/// The list that the signature itself gives.
std::vector<int> types_of(const Signature &signature);

/// Refuses an array of this type for parameter `index`. `row` is the length of its last axis.
void check_elements(const Signature &signature, size_t index, int typecode, size_t row,
                    bool pads_triples);

/// What a pointer's address must be a multiple of, as far as its type is known.
size_t element_alignment(const Param &param);

/// The bytes of an element, or 0 if they are not known.
size_t element_size(const Param &param, bool pads_triples);

} // namespace ga
