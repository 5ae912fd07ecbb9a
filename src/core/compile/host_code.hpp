// Leaves a CUDA source's host code out, for a compiler that takes only device code.
//
// What is marked as device code stays, with every declaration of every name that it may use, so
// that each name means what it did. A host function among those stays as a declaration, which takes
// part in overloading and is an error to call. All else becomes spaces, so no line moves.
#pragma once

#include "core/compile/source.hpp"
#include "core/compile/unit.hpp"

namespace ga {

struct DeviceCode {
  Unit unit; ///< Its files have no seams.
  /// Instances of templates that the host code seems to launch, such as "scale<float>".
  std::vector<std::string> launched;
};

DeviceCode without_host_code(const Source &source, const Unit &unit);

/// A quick guess that there is no hope in compiling the source as it is: outside every #if it has a
/// header of host code, or the host functions of a program. Or as it is, it would compute otherwise
/// than with nvcc.
bool has_plain_host_code(const Source &source, const Unit &unit);

} // namespace ga
