// Narrows down where two buffers differ, so that the host need not read all of a large one.
#pragma once

#include "core/launch/kernel.hpp"

namespace ga {

/// The host compares this much of a buffer at a time.
constexpr size_t suspect_size = size_t{1} << 20;

class SuspectFinder {
public:
  /// The offsets of the pieces that may differ, in order. A null `other` stands for zeros.
  std::vector<size_t> find(Buffer &one, Buffer *other);

private:
  void mark(Buffer &one, Buffer *other, std::vector<unsigned char> &marks);

  Ref<Kernel> kernel_;
};

} // namespace ga
