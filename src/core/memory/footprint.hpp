// Finds the buffers that are the same memory, which only a wrap can bring about.
#pragma once

#include "core/memory/ordering.hpp"

namespace ga {

/// A buffer's place among the memory of its context. At most one function is called, once.
class Footprint {
public:
  Footprint() = default;
  Footprint(const Footprint &) = delete;
  Footprint &operator=(const Footprint &) = delete;
  ~Footprint();

  /// For an allocation of the library's. Its end waits for the work that may have its address.
  void own(Context &context, ga_memory memory, size_t size);
  /// For foreign memory. The history orders it with all that it overlaps, and lasts as this does.
  History &wrap(Context &context, ga_memory memory, size_t size);

private:
  Context *context_ = nullptr;
  uintptr_t start_ = 0;
  bool is_wrap_ = false;
};

} // namespace ga
