#include "backends/cuda/function.hpp"

#include <memory>
#include <vector>

namespace ga::cuda {
namespace {

/// A chain of nodes. The driver frees one that is running when it ends.
struct Graph {
  CUgraph nodes = nullptr;
  CUgraphExec executable = nullptr;
  std::vector<CUgraphNode> steps;

  Graph() = default;
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph() {
    if (executable) driver.cuGraphExecDestroy(executable);
    if (nodes) driver.cuGraphDestroy(nodes);
  }
  static Graph &of(ga_graph graph) { return *static_cast<Graph *>(graph); }
};

CUDA_KERNEL_NODE_PARAMS_v1 kernel_node(const ga_launch &launch) {
  const Function &function = Function::of(launch.function);
  const LaunchSizes sizes = function.sizes_of(launch);
  return {function.native(),
          sizes[0],
          sizes[1],
          sizes[2],
          sizes[3],
          sizes[4],
          sizes[5],
          sizes[6],
          const_cast<void **>(launch.args),
          nullptr};
}

CUDA_MEMCPY3D copy_node(const ga_step &step) {
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = address_of(step.src, step.src_offset);
  copy.dstDevice = address_of(step.dst, step.dst_offset);
  copy.WidthInBytes = step.size;
  copy.Height = copy.Depth = 1;
  return copy;
}

void graph_new(ga_context context, ga_graph *graph) {
  const Current current(context);
  auto made = std::make_unique<Graph>();
  check(driver.cuGraphCreate(&made->nodes, 0), "making a graph");
  *graph = made.release();
}

void graph_free(ga_context context, ga_graph graph) {
  std::unique_ptr<Graph> owned(&Graph::of(graph));
  const Current current(context);
  owned.reset();
}

void graph_add(ga_context context, ga_graph handle, const ga_step *step) {
  const Current current(context);
  Graph &graph = Graph::of(handle);
  CUgraphNode node = nullptr;
  const auto add = [&](auto function, const auto &params, auto... rest) {
    const bool is_first = graph.steps.empty();
    check(function(&node, graph.nodes, is_first ? nullptr : &graph.steps.back(), is_first ? 0 : 1,
                   &params, rest...),
          "adding a step to a graph");
  };
  CUcontext native = Context::of(context).native();
  if (step->launch)
    add(driver.cuGraphAddKernelNode, kernel_node(*step->launch));
  else if (step->src)
    add(driver.cuGraphAddMemcpyNode, copy_node(*step), native);
  else
    add(driver.cuGraphAddMemsetNode,
        CUDA_MEMSET_NODE_PARAMS{address_of(step->dst, step->dst_offset), 0, step->value, 1,
                                step->size, 1},
        native);
  if (step->launch && step->launch->cooperative) {
    CUkernelNodeAttrValue value{};
    value.cooperative = 1;
    check(driver.cuGraphKernelNodeSetAttribute(node, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value),
          "adding a step to a graph");
  }
  graph.steps.push_back(node);
}

void graph_prepare(ga_context context, ga_graph graph) {
  const Current current(context);
  check(driver.cuGraphInstantiateWithFlags(&Graph::of(graph).executable, Graph::of(graph).nodes, 0),
        "preparing a graph");
}

void graph_update(ga_context context, ga_graph graph, size_t index, const ga_launch *launch) {
  const Current current(context);
  const CUDA_KERNEL_NODE_PARAMS_v1 params = kernel_node(*launch);
  check(driver.cuGraphExecKernelNodeSetParams(Graph::of(graph).executable,
                                              Graph::of(graph).steps[index], &params),
        "changing a step of a graph");
}

void graph_launch(ga_context context, ga_stream stream, ga_graph graph) {
  const Current current(context);
  check(driver.cuGraphLaunch(Graph::of(graph).executable, static_cast<CUstream>(stream)),
        "replaying a graph");
}

} // namespace

const ga_graph_table &graph_table() {
  static constexpr ga_graph_table table{
      sizeof table,         entry<graph_new>,    quiet_entry<graph_free>, entry<graph_add>,
      entry<graph_prepare>, entry<graph_update>, entry<graph_launch>};
  return table;
}

} // namespace ga::cuda
