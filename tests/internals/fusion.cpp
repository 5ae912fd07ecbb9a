// How graphs are cut and planned for a GPU, and that NVRTC compiles the kernels for rows.
#include "array/codegen/launches.hpp"
#include "array/expr/cutting.hpp"
#include "core/compile/declarations.hpp"
#include "core/compile/program.hpp"

#include <gpuarray/reduction.h>
#include <gtest/gtest.h>

#include <set>

namespace ga::array {
namespace {

using Lines = std::vector<std::string>;

class Fusion : public testing::Test {
protected:
  NodeId matrix(int typecode = GA_FLOAT) { return graph.array(element_of(typecode), 2); }
  NodeId op(const char *name, std::initializer_list<NodeId> operands) {
    return graph.apply(operation_named(name), operands);
  }
  NodeId along(unsigned axis, int reduction, NodeId a) {
    return graph.reduce(a, reduction, {&axis, 1}, true, {});
  }
  NodeId rows_of(NodeId a, int64_t start, int64_t stop) {
    return graph.index(a, {{IndexItem::Kind::slice, start, stop, 1}});
  }
  void softmax(unsigned axis, int typecode = GA_FLOAT) {
    const NodeId a = matrix(typecode);
    const NodeId e = op("exp", {op("subtract", {a, along(axis, GA_REDUCE_MAX, a)})});
    graph.output(op("divide", {e, along(axis, GA_REDUCE_SUM, e)}));
  }

  /// Every input has this shape. A copy has no source.
  std::vector<PlannedLaunch> launches(const Sizes &shape) const {
    const LaunchPlanner planner({.resident_threads = size_t{132} * 2048}, {});
    Circumstances run;
    for (const NodeId input : graph.inputs())
      run.inputs.push_back(contiguous(shape, graph.value(input).type.size, Order::c));
    run.aligned.assign(run.inputs.size(), true);
    run.suits_rows = [&](const FusedKernel &kernel) { return planner.suits_rows(kernel); };
    Schedule schedule = cut(graph, run);
    std::vector<PlannedLaunch> all;
    for (const Schedule::Step &step : schedule.steps) {
      if (const auto *kernel = std::get_if<FusedKernel>(&step))
        std::ranges::move(planner.launches(*kernel, schedule), std::back_inserter(all));
      else
        all.emplace_back().summary = "copy";
    }
    return all;
  }

  /// The words of each summary before its first number.
  Lines methods(const Sizes &shape) const {
    Lines lines;
    for (const PlannedLaunch &launch : launches(shape)) {
      const std::string line = launch.summary.substr(0, launch.summary.find(", over"));
      lines.push_back(line.substr(0, line.find_first_of("123456789")));
    }
    return lines;
  }

  ExprGraph graph;
};

TEST_F(Fusion, HoldsARowThatFitsAndRereadsALongerOne) {
  softmax(1);
  EXPECT_EQ(methods({8192, 4096}), (Lines{"rows, each held by "}));
  EXPECT_EQ(methods({8192, 32768}), (Lines{"rows, each held by "}));
  EXPECT_EQ(methods({8192, 100000}), (Lines{"rows, each in rounds of "}));
}

TEST_F(Fusion, SpreadsFewLongRowsOverTheDevice) {
  softmax(1);
  EXPECT_EQ(methods({2, 1 << 24}),
            (Lines{"a reduction", "the totals of that reduction", "a reduction",
                   "the totals of that reduction", "elementwise"}));
}

TEST_F(Fusion, HasFewSourcesForAllLengths) {
  softmax(1);
  std::set<std::string> sources;
  for (size_t length = 2; length < 8000; length += 1 + length / 50)
    for (const PlannedLaunch &launch : launches({1000, length})) sources.insert(launch.source.text);
  EXPECT_LE(sources.size(), 6);
}

TEST_F(Fusion, StoresResultsOfRowsAndOfElementsFromOneKernel) {
  const NodeId a = matrix();
  const NodeId sum = op("add", {a, matrix()});
  const NodeId mean = along(1, GA_REDUCE_MEAN, sum);
  for (const NodeId result : {sum, mean, op("subtract", {sum, mean})}) graph.output(result);
  op("sqrt", {along(0, GA_REDUCE_MAX, a)});
  const std::vector<PlannedLaunch> all = launches({5000, 512});
  ASSERT_EQ(all.size(), 1);
  EXPECT_TRUE(all[0].summary.ends_with("loads 2, stores 3: add mean subtract")) << all[0].summary;
}

TEST_F(Fusion, CopiesOnlyAStoreThatOtherThreadsWouldSee) {
  const NodeId a = matrix();
  graph.store(a, op("square", {a}));
  EXPECT_EQ(methods({100, 100}), (Lines{"elementwise"}));
  const NodeId b = matrix();
  graph.store(rows_of(b, 1, 100), op("square", {rows_of(b, 0, 99)}));
  EXPECT_EQ(std::ranges::count(methods({100, 100}), "copy"), 1);
}

TEST_F(Fusion, CutsALongProgramIntoKernelsOfBoundedSize) {
  NodeId u = matrix();
  for (int step = 0; step < 1000; ++step)
    u = op("add", {rows_of(u, 0, -1), op("sqrt", {rows_of(u, 1, INT64_MAX)})});
  graph.output(u);
  const std::vector<PlannedLaunch> all = launches({2000, 64});
  EXPECT_LE(all.size(), 500);
  for (const PlannedLaunch &launch : all) EXPECT_LE(launch.buffers.size(), 32);
}

TEST_F(Fusion, DeclaresKernelsSoThatOneBuildTellsTheirParameters) {
  softmax(1);
  for (const Sizes &shape : {Sizes{8192, 4096}, Sizes{2, 1 << 24}}) {
    for (const PlannedLaunch &launch : launches(shape)) {
      const std::vector<Declaration> found = find_kernel_declarations(launch.source.text);
      ASSERT_EQ(found.size(), 1) << launch.summary;
      EXPECT_EQ(found[0].name, launch.source.name);
    }
  }
}

TEST_F(Fusion, CompilesRowsForCuda) {
  softmax(1, GA_HALF);
  const NodeId z = matrix(GA_CDOUBLE);
  const NodeId products = along(1, GA_REDUCE_PROD, op("multiply", {z, graph.inputs()[0]}));
  graph.output(along(1, GA_REDUCE_ARGMIN, op("subtract", {z, products})));
  for (const size_t length : {4U, 1024U}) {
    const std::vector<PlannedLaunch> all = launches({1000, length});
    ASSERT_EQ(all.size(), 1);
    Source source;
    source.text = all[0].source.text;
    const auto program = make_ref<Program>(Target::named("sm_90"), source);
    EXPECT_EQ(program->binary().kernels.at(0).reach, GA_REACH_ARGUMENTS);
    EXPECT_EQ(program->log().find("warning"), std::string::npos) << program->log();
  }
}

} // namespace
} // namespace ga::array
