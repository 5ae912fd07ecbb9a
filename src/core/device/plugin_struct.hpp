// Reading a struct of a plugin that may have been built against an older backend.h.
#pragma once

#include <algorithm>
#include <cstring>

namespace ga {

/// A whole copy of a struct that begins with its size. The fields that it lacks keep their
/// defaults.
template <class Struct>
Struct from_plugin(const Struct *given, Struct defaults = {}) {
  std::memcpy(&defaults, given, std::min(given->struct_size, sizeof(Struct)));
  defaults.struct_size = sizeof(Struct);
  return defaults;
}

} // namespace ga
