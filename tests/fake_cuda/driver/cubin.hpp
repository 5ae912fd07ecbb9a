// What a cubin says of its kernels and variables. The plugin learns the same from the compiler, so
// this is a second opinion.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

namespace fake {

struct KernelFacts {
  std::vector<size_t> param_offsets;
  std::vector<size_t> param_sizes;
  int shared_bytes = 0;
  int registers = 1;
  int local_bytes = 0;
  int max_threads = 1024;
  std::array<unsigned, 3> required_block{};
  std::array<unsigned, 3> cluster{};
  bool has_explicit_cluster = false;
  bool counts_clusters = false; ///< Its launches give the grid in clusters.
  bool allows_large_cluster = false;

  unsigned cluster_blocks() const { return cluster[0] * cluster[1] * cluster[2]; }
  bool takes(const std::array<unsigned, 3> &block) const {
    return required_block[0] == 0 || block == required_block;
  }
};

struct Cubin {
  /// The image is one that the vendor's tools made.
  explicit Cubin(const char *image);

  int capability;
  int constant_bytes = 0;
  std::map<std::string, KernelFacts> kernels;
  std::map<std::string, std::string> variables; ///< With their first bytes.
};

} // namespace fake
