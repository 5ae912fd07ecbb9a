// The planners' choices, and that NVRTC compiles each kind of them. No device is needed.
#include "array/codegen/folds.hpp"
#include "array/codegen/generator.hpp"
#include "core/compile/program.hpp"

#include <gpuarray/reduction.h>
#include <gtest/gtest.h>

namespace ga::array {
namespace {

constexpr Machine hopper{.blocks_can_wait = true, .resident_threads = size_t{132} * 2048};
constexpr Machine processor{.cpu = true, .resident_threads = 512};
constexpr int64_t side = 8192;

/// For `c = a + b`. Each axis has the strides of c, a and b.
ElementwisePlan addition(Axes axes, Starts starts = {0, 0, 0}, size_t itemsize = 4,
                         const Machine &machine = hopper) {
  const Operand operands[] = {{itemsize, 0, false, true}, {itemsize, 0, true}, {itemsize, 0, true}};
  return plan_elementwise(std::move(axes), std::move(starts), operands, machine);
}

/// Of floats. Each axis has the strides of the output and the input.
FoldPlan folding(Axes kept, Axes folded, bool scan = false) {
  const Operand operands[] = {{4, 0, false, true}, {4, 0, true}};
  for (Axes *axes : {&kept, &folded})
    for (Axis &axis : *axes) axis.strides.resize(4);
  return (scan ? plan_scan : plan_reduction)({Starts(4), kept, folded}, std::span(operands), 4,
                                             hopper);
}

const Axes square = {{side, {1, 1, 1}}, {side, {side, side, side}}};
const Axes crossed = {{side, {1, 1, side}}, {side, {side, side, 1}}};
const Axes gaps = {{side, {1, 2, 1}}, {3, {side, 3 * side, 0}}};

TEST(ElementwisePlans, MergeAndReverseAxesIntoOneWideRow) {
  const ElementwisePlan plan =
      addition({{5, {-24, -24, -24}}, {1, {7, 8, 9}}, {24, {1, 1, 1}}}, {96, 96, 96});
  EXPECT_EQ(plan.variant, addition(square).variant);
  EXPECT_EQ(plan.variant.method, Method::wide);
  EXPECT_EQ(plan.starts, (Starts{0, 0, 0}));
  EXPECT_EQ(plan.threads, 120 / 4);
}

TEST(ElementwisePlans, KeepWideLoadsOffAlignment) {
  const ElementwiseVariant variant = addition(square, {3, 5, 0}, 1).variant;
  EXPECT_EQ(variant.width, 16);
  EXPECT_EQ(variant.routes, (std::vector{Route::whole, Route::shifted, Route::shifted}));
  EXPECT_EQ(variant, addition(square, {0, 1, 9}, 1).variant);
}

TEST(ElementwisePlans, TransposeOnlyTheTransposedInput) {
  const ElementwiseVariant variant = addition(crossed).variant;
  EXPECT_EQ(variant.method, Method::tiled);
  EXPECT_EQ(variant.routes, (std::vector{Route::each, Route::each, Route::transposed}));
  EXPECT_EQ(addition({{3, {1, 1, side}}, {side, {3, 3, 1}}}).variant.method, Method::strided);
  EXPECT_EQ(addition(gaps).variant.method, Method::strided);
}

TEST(ElementwisePlans, UseOneKernelForAllLayoutsOnACpu) {
  for (const Axes &axes : {crossed, gaps})
    EXPECT_EQ(addition(axes, {0, 1, 2}, 4, processor).variant,
              addition(square, {0, 0, 0}, 4, processor).variant);
}

TEST(ElementwisePlans, AreNarrowOnlyWhereCountsAndOffsetsFit) {
  EXPECT_TRUE(addition(square, {int64_t{1} << 40, 0, 0}).variant.narrow);
  EXPECT_FALSE(addition({{size_t{1} << 31, {1, 0, 0}}}).variant.narrow);
  EXPECT_FALSE(
      addition({{2, {1, 1, -(int64_t{1} << 31)}}}, {0, 0, int64_t{1} << 31}).variant.narrow);
  EXPECT_FALSE(folding({{1 << 16, {1, 0}}}, {{1 << 16, {0, 1}}}).variant.narrow);
}

TEST(ArrayIndices, ReciprocalDividesEveryNarrowNumber) {
  constexpr uint64_t top = (uint64_t{1} << 31) - 1;
  for (uint64_t divisor = 1; divisor <= top; divisor += 1 + divisor / 50) {
    const uint64_t magic = reciprocal(divisor);
    for (const uint64_t n : {divisor - 1, divisor, top / divisor * divisor - 1, top})
      ASSERT_EQ(n * static_cast<uint32_t>(magic) >> (magic >> 32), n / divisor) << divisor;
  }
}

std::vector<FoldPlan> plans_of_the_square() {
  return {folding({}, {{side * side, {0, 1}}}),
          folding({{side, {1, 1}}}, {{side, {0, side}}}),
          folding({{side, {1, side}}}, {{side, {0, 1}}}),
          folding({{4, {1, 1}}}, {{side * side / 4, {0, 4}}}),
          folding({{side * side / 4, {1, 4}}}, {{4, {0, 1}}}),
          folding({}, {{side * side, {1, 1}}}, true),
          folding({{side, {1, 1}}}, {{side, {side, side}}}, true),
          folding({{side, {side, side}}}, {{side, {1, 1}}}, true)};
}

TEST(FoldPlans, FillTheDeviceWithLittleExtraMemory) {
  for (const FoldPlan &plan : plans_of_the_square()) {
    EXPECT_GE(plan.threads(), hopper.resident_threads / 2);
    EXPECT_GE(plan.spans() * plan.span, part_count(plan.space.folded));
    EXPECT_LE((plan.spans() - 1) * plan.results(), side * side / 50);
  }
}

TEST(FoldPlans, BoundWhatAThreadAddsUp) {
  const FoldPlan plan = folding({{1 << 22, {1, 0}}}, {{1 << 24, {0, 1}}});
  EXPECT_LE(plan.span / plan.team * plan.variant.width, 4096);
}

TEST(FoldPlans, ChainOnlySeveralSpansOfOneBatch) {
  for (size_t length = 1; length < 200'000; length += 997) {
    const FoldPlan plan = folding({}, {{length, {1, 1}}}, true);
    EXPECT_EQ(plan.variant.chained, plan.spans() > 1) << length;
    if (!plan.variant.chained) continue;
    EXPECT_EQ(plan.span, plan.team * plan.variant.steps) << length;
  }
}

void expect_to_compile(const KernelSource &generated) {
  Source source;
  source.text = generated.text;
  const auto program = make_ref<Program>(Target::named("sm_90"), source);
  EXPECT_NO_THROW(program->binary());
  EXPECT_EQ(program->log().find("warning"), std::string::npos) << program->log();
  // Else it would wait for every stream.
  EXPECT_EQ(program->binary().kernels.at(0).reach, GA_REACH_ARGUMENTS) << generated.name;
}

TEST(GeneratedKernels, CompileForCuda) {
  for (const int code : {GA_BYTE, GA_CDOUBLE}) {
    const Element type = element_of(code);
    const Expression add{{{output("c", type), input("a", type), input("b", type)}, {}},
                         "c = a * b + 1"};
    for (const Axes &axes : {square, crossed, gaps})
      expect_to_compile(
          elementwise_source(add, addition(axes, {0, 1, 0}, type.size).variant, hopper));
  }
  const Element single = element_of(GA_FLOAT);
  for (const FoldPlan &plan : plans_of_the_square()) {
    // A chained scan fills shared memory with totals of the size that it was planned for.
    const Element sum = plan.variant.chained ? single : element_of(GA_CFLOAT);
    const Fold fold = plan.variant.scan ? fold_for(GA_REDUCE_SUM, single, sum)
                                        : fold_for(GA_REDUCE_ARGMAX, single, element_of(GA_LONG));
    expect_to_compile(fold_source(fold, plan.variant, hopper));
  }
}

} // namespace
} // namespace ga::array
