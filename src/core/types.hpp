// The table of type codes.
#pragma once

#include <gpuarray/types.h>

namespace ga {

/// For an unknown code, an entry with no name and no size.
const gpuarray_type &type_of(int typecode) noexcept;

/// Keeps the pointer, and sets the type's code.
int register_type(gpuarray_type &type);

/// The type of a vector's elements. Any other type is its own.
int element_type(int typecode) noexcept;

/// The same, but the type of its parts for a complex number.
int number_type(int typecode) noexcept;

bool is_integer(int typecode) noexcept;

/// The GA_USE_* flags of a kernel that uses the type.
int flags_for_type(int typecode) noexcept;

} // namespace ga
