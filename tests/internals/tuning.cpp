#include "core/compile/identity.hpp"
#include "core/file.hpp"
#include "core/launch/tuning/results_file.hpp"

#include <gtest/gtest.h>

namespace {

/// Users' files are like these. A change that fails a test here would lose their results.
std::string frozen(const std::string &name) { return ga::read_file(SAMPLES + name, 1 << 20); }

TEST(TuningResults, FileOfVersion1IsRead) {
  const auto results = ga::parse_results(frozen("tuning-1.txt"));
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0].shape.problem,
            ga::ProblemClass::of({3'000'000, 1, 1}, {1, {0, 1, 1}, {0, 1, 1}}, 0));
  EXPECT_EQ(results[0].shape.max_grid, (ga::Extent{528, 0, 0}));
  EXPECT_EQ(results[0].shape.block, (ga::Extent{512, 1, 1}));
  EXPECT_EQ(results[1].shape.problem,
            ga::ProblemClass::of({100, 50, 1}, {2, {7, 1, 1}, {0, 0, 1}}, 64));
  EXPECT_EQ(results[1].shape.block, (ga::Extent{20, 51, 1}));
}

TEST(TuningResults, KernelOfVersion1KeepsItsKeyWhateverTheDialectBecomes) {
  ga::Source source;
  source.text = frozen("tuning-1.cl");
  source.defines = {"SHIFT", "SCALE=2"};
  const std::string code =
      ga::code_identity(source, ga::resolve_includes(source, "int another_dialect;", nullptr));
  EXPECT_EQ(ga::result_key({code, "scale", true, "cuda", "NVIDIA H200", 132}),
            ga::parse_results(frozen("tuning-1.txt")).at(0).key);
}

} // namespace
