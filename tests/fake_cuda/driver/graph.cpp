// Graphs that are chains, which is all that the plugin makes.
#include "launch.hpp"
#include "memory.hpp"
#include "stream.hpp"

#include <optional>

namespace fake {
namespace {

/// Its work is made at each replay, so that what has been freed since is noticed.
struct Step {
  std::optional<Launch> launch;
  std::function<Work()> transfer;
};

struct Node {
  using Handle = CUgraphNode;
  static constexpr const char *kind = "graph node";
  CUgraph graph;
  size_t index;
};

struct Graph {
  using Handle = CUgraph;
  static constexpr const char *kind = "graph";
  Owner owner{kind};
  std::vector<CUgraphNode> nodes{};
  std::vector<Step> steps{};
};

struct Executable {
  using Handle = CUgraphExec;
  static constexpr const char *kind = "executable graph";
  CUgraph graph;
  std::vector<Step> steps;
  Owner owner{kind};
  Moment last_replay{}; ///< Replays of one graph never overlap.
};

CUresult add_node(CUgraphNode *node, CUgraph handle, const CUgraphNode *after, size_t count,
                  Step step) {
  Graph &graph = use<Graph>(handle);
  if (count != !graph.nodes.empty() || (count == 1 && *after != graph.nodes.back()))
    misuse("a step does not follow the one before it");
  graph.nodes.push_back(*node = Handles<Node>::add({handle, graph.steps.size()}));
  graph.steps.push_back(std::move(step));
  return CUDA_SUCCESS;
}

Launch launch_of(const CUDA_KERNEL_NODE_PARAMS_v1 &given) {
  use<Function>(given.func);
  return {given.func,
          {given.gridDimX, given.gridDimY, given.gridDimZ},
          {given.blockDimX, given.blockDimY, given.blockDimZ},
          given.sharedMemBytes,
          given.kernelParams};
}

Launch &launch_in(std::vector<Step> &steps, const Node &node) {
  if (node.index >= steps.size() || !steps[node.index].launch) misuse("the node is no kernel");
  return *steps[node.index].launch;
}

} // namespace

DRIVER_CALL(cuGraphCreate, 10000, CUgraph *graph, unsigned) {
  const Call call;
  *graph = Handles<Graph>::add({});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphDestroy, 10000, CUgraph graph) {
  const Call call;
  for (CUgraphNode node : use<Graph>(graph).nodes) Handles<Node>::all().erase(node);
  return destroy<Graph>(graph);
}

DRIVER_CALL(cuGraphAddKernelNode, 10000, CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
            size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  const Call call;
  // The plugin learns a cubin's required block from this refusal.
  if (!use<Function>(params->func).takes({params->blockDimX, params->blockDimY, params->blockDimZ}))
    return CUDA_ERROR_INVALID_VALUE;
  return add_node(node, graph, after, count, {launch_of(*params), {}});
}

DRIVER_CALL(cuGraphAddMemcpyNode, 10000, CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
            size_t count, const CUDA_MEMCPY3D *copy, CUcontext) {
  const Call call;
  if (copy->Height != 1 || copy->Depth != 1) misuse("a copy is not one row");
  const auto work = std::bind(copy_work, copy->dstDevice, copy->srcDevice, copy->WidthInBytes);
  return add_node(node, graph, after, count, {{}, work});
}

DRIVER_CALL(cuGraphAddMemsetNode, 10000, CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
            size_t count, const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext) {
  const Call call;
  if (fill->height != 1) misuse("a fill is not one row");
  const auto work = std::bind(fill_work, fill->dst, fill->value, fill->elementSize, fill->width);
  return add_node(node, graph, after, count, {{}, work});
}

DRIVER_CALL(cuGraphKernelNodeSetAttribute, 11000, CUgraphNode handle, CUkernelNodeAttrID id,
            const CUkernelNodeAttrValue *value) {
  const Call call;
  const Node &node = Handles<Node>::at(handle);
  Launch &launch = launch_in(use<Graph>(node.graph).steps, node);
  if (id == CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE) launch.is_cooperative = value->cooperative;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphInstantiateWithFlags, 11040, CUgraphExec *executable, CUgraph graph,
            unsigned long long) {
  const Call call;
  *executable = Handles<Executable>::add({graph, use<Graph>(graph).steps});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphExecDestroy, 10000, CUgraphExec executable) {
  const Call call;
  return destroy<Executable>(executable);
}

DRIVER_CALL(cuGraphExecKernelNodeSetParams, 10010, CUgraphExec executable, CUgraphNode handle,
            const CUDA_KERNEL_NODE_PARAMS_v1 *params) {
  const Call call;
  const Node &node = Handles<Node>::at(handle);
  if (node.graph != use<Executable>(executable).graph) misuse("the node is of another graph");
  Launch &launch = launch_in(use<Executable>(executable).steps, node);
  Launch changed = launch_of(*params);
  changed.is_cooperative = launch.is_cooperative;
  launch = std::move(changed);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphLaunch, 10000, CUgraphExec handle, CUstream stream) {
  const Call call;
  check_current(stream);
  Executable &graph = use<Executable>(handle);
  for (const Step &step : graph.steps)
    graph.last_replay =
        submit(stream, step.launch ? step.launch->work() : step.transfer(), graph.last_replay);
  return CUDA_SUCCESS;
}

} // namespace fake
