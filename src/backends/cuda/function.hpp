// A kernel of a module, and what its code asks of a launch's shape.
#pragma once

#include "backends/cuda/driver.hpp"

#include <array>

namespace ga::cuda {

/// Grid, block and dynamic shared memory, as the driver takes them.
using LaunchSizes = std::array<unsigned, 7>;

class Function {
public:
  /// Needs its context to be current, as do resident_clusters() and required_block().
  Function(CUdevice device, CUfunction native);

  static const Function &of(ga_function function) { return *static_cast<Function *>(function); }
  CUfunction native() const { return native_; }
  size_t attribute(int attribute) const;

  /// Zeros if its code names none.
  const std::array<unsigned, 3> &cluster() const { return cluster_; }
  /// It runs in clusters, and leaves their shape to the launch.
  bool lacks_cluster() const { return lacks_cluster_; }
  size_t resident_clusters(size_t block, size_t shared) const;

  /// Zeros if any block will do. For code that cannot be read, as the answer may take milliseconds.
  std::array<size_t, 3> required_block(size_t param_count) const;

  LaunchSizes sizes_of(const ga_launch &launch) const {
    LaunchSizes sizes{};
    for (size_t d = 0; d < 3; ++d) {
      sizes[d] = static_cast<unsigned>(launch.grid[d]);
      if (counts_clusters_) [[unlikely]]
        sizes[d] /= cluster_[d];
      sizes[3 + d] = static_cast<unsigned>(launch.block[d]);
    }
    sizes[6] = static_cast<unsigned>(launch.shared);
    return sizes;
  }

private:
  CUfunction native_;
  std::array<unsigned, 3> cluster_{};
  bool lacks_cluster_ = false;
  bool counts_clusters_ = false; ///< The driver takes its grid in clusters, and not in blocks.
};

} // namespace ga::cuda
