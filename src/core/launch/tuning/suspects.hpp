// Narrows down where two ranges differ, so that the host need not read all of a large one.
#pragma once

#include "core/launch/kernel.hpp"
#include "core/launch/tuning/bytes.hpp"

namespace ga {

/// The host compares this much of a buffer at a time.
constexpr size_t suspect_size = size_t{1} << 17;

class SuspectFinder {
public:
  /// The offsets of the pieces that may differ, in order. `one` is in a buffer.
  std::vector<size_t> find(const Bytes &one, const Bytes &other, size_t size);

private:
  void mark(const Bytes &one, const Bytes &other, size_t size, std::vector<unsigned char> &marks);

  Ref<Kernel> kernel_;
};

} // namespace ga
