#include "core/launch/graph.hpp"
#include "api/handles.hpp"
#include "core/launch/attributes.hpp"

#include <gpuarray/graph.h>

using namespace ga;

namespace {

Graph &graph_of(gpugraph *handle) { return static_cast<Graph &>(required(handle, "the graph")); }

} // namespace

int gpugraph_begin(gpugraph **graph, gpucontext *ctx) {
  return guard([&] {
    auto &made = result(graph, "graph");
    made = make_ref<Graph>(unwrap(ctx)).detach();
  });
}

int gpugraph_end(gpugraph *graph) {
  return guard([&] { graph_of(graph).end(); });
}

void gpugraph_release(gpugraph *graph) { release_handle<Graph>(graph); }

int gpugraph_step_count(gpugraph *graph, unsigned *count) {
  return guard(
      [&] { required(count, "count") = static_cast<unsigned>(graph_of(graph).step_count()); });
}

int gpugraph_param(gpugraph *graph, unsigned step, unsigned index, gpuparam *param) {
  return guard([&] {
    fill_sized(param, "gpuparam", describe_param(graph_of(graph).signature(step), index));
  });
}

int gpugraph_setarg(gpugraph *graph, unsigned step, unsigned index, void *value) {
  return guard([&] { graph_of(graph).set_argument(step, index, value); });
}

int gpugraph_replace(gpugraph *graph, gpudata *from, gpudata *to) {
  return guard([&] { graph_of(graph).replace(unwrap(from), unwrap(to)); });
}

int gpugraph_launch(gpugraph *graph, const gpuorder *order) {
  return guard([&] { graph_of(graph).launch(checked_order(order)); });
}
