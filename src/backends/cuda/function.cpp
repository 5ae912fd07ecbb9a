#include "backends/cuda/function.hpp"

#include <memory>
#include <vector>

namespace ga::cuda {
namespace {

// These are in the headers from CUDA 11.8 on, which the build does not need.
constexpr int cluster_must_be_set = 10;
constexpr int required_cluster_width = 11;
constexpr int allows_large_cluster = 14;

struct LaunchConfig {
  LaunchSizes sizes;
  CUstream stream = nullptr;
  void *attributes = nullptr;
  unsigned attribute_count = 0;
};

/// A graph that is never run. The driver checks a launch as it is added.
class LaunchCheck {
public:
  LaunchCheck(CUfunction function, size_t param_count)
      : function_(function), arguments_(param_count + 1, zeros_.data()) {
    CUgraph graph = nullptr;
    check(driver.cuGraphCreate(&graph, 0), "making a graph");
    graph_.reset(graph);
  }

  bool accepts(const std::array<unsigned, 3> &grid, unsigned x, unsigned y, unsigned z) {
    const CUDA_KERNEL_NODE_PARAMS_v1 params{function_, grid[0], grid[1],           grid[2], x, y,
                                            z,         0,       arguments_.data(), nullptr};
    CUgraphNode node = nullptr;
    if (driver.cuGraphAddKernelNode(&node, graph_.get(), last_ ? &last_ : nullptr, last_ ? 1 : 0,
                                    &params) != CUDA_SUCCESS)
      return false;
    last_ = node;
    return true;
  }

private:
  struct Destroy {
    void operator()(CUgraph graph) const { driver.cuGraphDestroy(graph); }
  };

  CUfunction function_;
  std::vector<char> zeros_ = std::vector<char>(size_t{32} << 10); ///< The largest parameter.
  std::vector<void *> arguments_;
  std::unique_ptr<std::remove_pointer_t<CUgraph>, Destroy> graph_;
  CUgraphNode last_ = nullptr;
};

} // namespace

Function::Function(CUdevice device, CUfunction native) : native_(native) {
  if (!driver.resident_clusters || device_capability(device) < 90) return;
  for (int d = 0; d < 3; ++d)
    cluster_[d] = static_cast<unsigned>(attribute(required_cluster_width + d));
  const bool is_explicit = attribute(cluster_must_be_set) != 0;
  lacks_cluster_ = is_explicit && cluster_[0] == 0;
  const unsigned blocks = cluster_[0] * cluster_[1] * cluster_[2];
  constexpr unsigned portable_blocks = 8;
  if (blocks > portable_blocks)
    check(driver.cuFuncSetAttribute(native, static_cast<CUfunction_attribute>(allows_large_cluster),
                                    1),
          "allowing a kernel its large cluster");
  if (blocks <= 1 || is_explicit) return;
  // No attribute tells of __block_size__. Only with it is a grid of one a whole number of clusters.
  const LaunchConfig one{{1, 1, 1, 1, 1, 1, 0}};
  int clusters = 0;
  counts_clusters_ = driver.resident_clusters(&clusters, native, &one) == CUDA_SUCCESS;
}

size_t Function::attribute(int attribute) const {
  int value = 0;
  check(driver.cuFuncGetAttribute(&value, static_cast<CUfunction_attribute>(attribute), native_),
        "reading a kernel's attribute");
  return static_cast<size_t>(value);
}

size_t Function::resident_clusters(size_t block, size_t shared) const {
  const LaunchConfig config{{cluster_[0], cluster_[1], cluster_[2], static_cast<unsigned>(block), 1,
                             1, static_cast<unsigned>(shared)}};
  int clusters = 0;
  check(driver.resident_clusters(&clusters, native_, &config), "asking how many clusters fit");
  return static_cast<size_t>(clusters);
}

// The driver has no attribute for it, but refuses every other block, except that of one thread.
std::array<size_t, 3> Function::required_block(size_t param_count) const {
  const auto most = static_cast<unsigned>(attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  const std::array<unsigned, 3> grid = cluster_[0] != 0 ? cluster_ : std::array{1U, 1U, 1U};
  LaunchCheck launch(native_, param_count);
  if (most == 1 || (launch.accepts(grid, 2, 1, 1) && launch.accepts(grid, 1, 2, 1))) return {};
  constexpr unsigned deepest_block = 64;
  for (unsigned z = 1; z <= deepest_block; ++z)
    for (unsigned y = 1; y * z <= most; ++y)
      for (unsigned x = y * z == 1 ? 2 : 1; x * y * z <= most; ++x)
        if (launch.accepts(grid, x, y, z)) return {x, y, z};
  const size_t one = launch.accepts(grid, 1, 1, 1) ? 1 : 0;
  return {one, one, one};
}

} // namespace ga::cuda
