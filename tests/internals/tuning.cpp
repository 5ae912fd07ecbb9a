#include "core/compile/former_identity.hpp"
#include "core/compile/identity.hpp"
#include "core/file.hpp"
#include "core/launch/tuning/results_file.hpp"
#include "core/launch/tuning/tuned_shapes.hpp"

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
  const std::string code = ga::code_identity(
      source, ga::resolve_includes(source, "int another_dialect;", nullptr), nullptr);
  EXPECT_EQ(ga::result_key({code, "scale", true, "cuda", "NVIDIA H200", 132}),
            ga::parse_results(frozen("tuning-1.txt")).at(0).key);
}

ga::Source source_with_once() {
  ga::Source source;
  source.text = frozen("once/scale.cl");
  source.headers = {{"factor.h", frozen("once/factor.h")}, {"shift.h", frozen("once/shift.h")}};
  return source;
}

TEST(TuningResults, KeyOfTheFirstReleaseIsFoundForHeadersWithPragmaOnce) {
  const std::string code = ga::former_identity(source_with_once(), nullptr);
  EXPECT_EQ(ga::result_key({code, "scale", false, "opencl", "pthread-haswell-AMD EPYC", 2}),
            ga::parse_results(frozen("tuning-once.txt")).at(0).key);
}

TEST(TuningResults, IdentityOfTheFirstReleaseCountsTheToolkitsHeaders) {
  const std::string toolkit = SAMPLES "once/toolkit";
  const char *const folders[] = {toolkit.c_str(), nullptr};
  // From a program that the release saved for sm_90, with that folder as its toolkit's.
  EXPECT_EQ(ga::former_identity(source_with_once(), folders), "15a275a3f764e8806961c785ac3e6822");
}

TEST(TuningResults, IdentityOfTheFirstReleaseHasTheUsersHeadersThatOnlyTheToolkitIncludes) {
  const char *const folders[] = {SAMPLES "runtime", nullptr};
  ga::Source source;
  source.text = "#include <cuda_runtime.h>\n";
  source.headers = {{"math.h", "#define STUB\n"}};
  // From a program that the release saved for sm_90.
  EXPECT_EQ(ga::former_identity(source, folders), "93e855cf5e8f0773a3a1517bd21336de");
}

TEST(TuningResults, PresentIdentityIsOfTheUsersTextAloneAndComesWithTheFormer) {
  const ga::Source source = source_with_once();
  const std::string toolkit = SAMPLES "once/toolkit";
  for (const char *folder : {toolkit.c_str(), static_cast<const char *>(nullptr)}) {
    const char *const folders[] = {folder, nullptr};
    const std::string identity =
        ga::code_identity(source, ga::resolve_includes(source, "int another;", folders), folders);
    const auto [present, former] = ga::split_identity(identity);
    EXPECT_EQ(present, "9eadab860124495b6255defbdf224d9d");
    EXPECT_EQ(former, ga::former_identity(source, folders));
  }
}

TEST(TuningResults, ResultUnderAFormerKeyServesUntilThereIsANewerOne) {
  const ga::Shape open{1, {0, 1, 1}, {0, 1, 1}};
  const auto result = [&](size_t n, size_t block) {
    return ga::TunedShape{ga::ProblemClass::of({n, 1, 1}, open, 0), {}, {block, 1, 1}};
  };
  ga::TunedShapes::publish("former", result(1000, 32));
  ga::TunedShapes::publish("former", result(4000, 32));
  ga::TunedShapes::publish("present", result(4000, 64));
  ga::TunedShapes::inherit("present", "former");
  ga::TunedShapes shapes("present");
  for (const auto &[n, block] : {std::pair<size_t, size_t>(1000, 32), {4000, 64}}) {
    const ga::TunedShape *found = shapes.find({n, 1, 1}, open, {});
    ASSERT_TRUE(found);
    EXPECT_EQ(found->block[0], block);
  }
}

} // namespace
