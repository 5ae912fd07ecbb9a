#include "core/launch/scheduler.hpp"
#include "core/error.hpp"
#include "core/launch/cooperative.hpp"
#include "core/launch/occupancy.hpp"
#include "core/launch/tuning/result.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace {

__extension__ using Wide = unsigned __int128;

ga_device_info hopper() {
  ga_device_info device{};
  device.multiprocessors = 132;
  device.warp_size = 32;
  device.max_block[0] = device.max_block[1] = device.threads_per_block = 1024;
  device.max_block[2] = 64;
  device.max_grid[0] = INT32_MAX;
  device.max_grid[1] = device.max_grid[2] = UINT16_MAX;
  device.shared_per_block = 232448;
  device.threads_per_mp = 2048;
  device.blocks_per_mp = 32;
  device.registers_per_mp = 65536;
  device.register_files = 4;
  device.register_unit = 256;
  device.shared_per_mp = 233472;
  device.shared_unit = 128;
  device.shared_reserved = 1024;
  return device;
}

struct Scheduled {
  ga_device_info device = hopper();
  ga_function_info kernel{0, 0, 0, 0, 16, 1024, 32, {}};
  ga::KernelTraits traits{"kernel"};
  ga::SharedNeed shared;

  ga::KernelFacts facts() const {
    return ga::kernel_facts(device, traits, kernel, shared, [this](size_t block) {
      return ga::modelled_occupancy(device, kernel, block, shared.bytes(block)).blocks;
    });
  }
  ga::Shape line(size_t n, size_t grid = 0, size_t block = 0) const {
    return ga::schedule(device, facts(), {n}, {1, {grid, 1, 1}, {block, 1, 1}});
  }
  static ga::Shape open(unsigned nd) {
    const ga::Extent free{0, nd > 1 ? 0U : 1U, nd > 2 ? 0U : 1U};
    return {nd, free, free};
  }
  size_t room(size_t block) const {
    return device.multiprocessors *
           ga::modelled_occupancy(device, kernel, block, shared.bytes(block)).blocks;
  }
  std::optional<ga::Shape> cooperative(const ga::Extent &n, const ga::Shape &given) const {
    return ga::resident_shape(device, facts(), n, given, ga::schedule(device, facts(), n, given),
                              [this](size_t block) { return room(block); });
  }
  size_t largest_line() const { return std::min(facts().max_block, device.max_block[0]); }

  void expect_legal(const ga::Shape &shape) const {
    EXPECT_LE(shape.block_threads(), std::min(kernel.max_threads, device.threads_per_block));
    EXPECT_LE(kernel.shared_bytes + shared.bytes(shape.block_threads()), device.shared_per_block);
    for (size_t d = 0; d < 3; ++d) {
      EXPECT_TRUE(shape.block[d] >= 1 && shape.block[d] <= device.max_block[d]) << shape.block[d];
      EXPECT_TRUE(shape.grid[d] >= 1 && shape.grid[d] <= device.max_grid[d]) << shape.grid[d];
    }
  }
};

class RandomLimits : public testing::Test {
protected:
  size_t pick(std::initializer_list<size_t> values) {
    return values.begin()[random_() % values.size()];
  }
  size_t up_to_bits(size_t bits) { return 1 + (random_() >> (63 - random_() % bits)); }

  template <class Check>
  void for_many_kernels(Check check) {
    for (int round = 0; round < 10000 && !HasFailure(); ++round) {
      SCOPED_TRACE(round);
      Scheduled s;
      s.device.kind = static_cast<int>(pick({GA_KIND_GPU, GA_KIND_GPU, GA_KIND_CPU}));
      s.device.multiprocessors = up_to_bits(8);
      s.device.warp_size = pick({0, 32, 64});
      s.device.threads_per_block = pick({1, 48, 256, 1000, 1024, 4096});
      s.device.max_block[0] =
          pick({s.device.threads_per_block, std::min<size_t>(100, s.device.threads_per_block)});
      s.device.max_grid[0] = pick({1, 1000, UINT16_MAX, INT32_MAX});
      s.device.threads_per_mp = pick({0, 4096});
      s.device.shared_per_block = pick({16384, 49152, 232448});
      s.kernel = {0,
                  0,
                  0,
                  pick({0, 1, 4096, 16000}),
                  pick({GA_UNKNOWN, 16, 64, 255}),
                  up_to_bits(12),
                  pick({1, 8, 32, 48, 64}),
                  {}};
      s.traits.merging = static_cast<int>(random_() % 5);
      for (size_t &count : s.traits.traffic.loads) count = pick({0, 0, 1, SIZE_MAX});
      s.shared = {pick({0, 0, 100}), pick({0, 0, 4, 200})};
      check(s);
    }
  }

  std::mt19937_64 random_{2}; // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

TEST_F(RandomLimits, PlainKernelIsCoveredWithNoIdleBlockOrRefused) {
  for_many_kernels([&](const Scheduled &s) {
    const size_t most = s.largest_line() * s.device.max_grid[0];
    const size_t n = pick({up_to_bits(20), up_to_bits(63), most, most + 1, SIZE_MAX});
    if (n > most) {
      EXPECT_THROW(s.line(n), ga::Error);
      return;
    }
    const ga::Shape shape = s.line(n);
    s.expect_legal(shape);
    EXPECT_GE(shape.grid[0] * shape.block[0], n);
    EXPECT_LT((shape.grid[0] - 1) * shape.block[0], n);
  });
}

TEST_F(RandomLimits, LoopingKernelGetsALegalShapeForAnySize) {
  for_many_kernels([&](Scheduled s) {
    s.traits.loops = true;
    const size_t n = pick({up_to_bits(20), up_to_bits(63), SIZE_MAX});
    const ga::Shape shape = s.line(n);
    s.expect_legal(shape);
    EXPECT_LT((shape.grid[0] - 1) * shape.block[0], n);
  });
}

TEST_F(RandomLimits, NoElementsStillGiveALegalShape) {
  for_many_kernels([&](const Scheduled &s) { s.expect_legal(s.line(0)); });
}

TEST_F(RandomLimits, GivenGridIsKeptAndCoversOrGetsTheLargestBlock) {
  for_many_kernels([&](const Scheduled &s) {
    const size_t grid = std::min(up_to_bits(12), s.device.max_grid[0]);
    const size_t n = up_to_bits(24);
    const ga::Shape shape = s.line(n, grid);
    s.expect_legal(shape);
    EXPECT_EQ(shape.grid[0], grid);
    if (grid * s.largest_line() >= n)
      EXPECT_GE(grid * shape.block[0], n);
    else
      EXPECT_EQ(shape.block[0], s.largest_line());
  });
}

TEST_F(RandomLimits, GivenBlockIsKept) {
  for_many_kernels([&](const Scheduled &s) {
    const size_t block = 1 + random_() % s.largest_line();
    const size_t n = 1 + random_() % (block * s.device.max_grid[0]);
    const ga::Shape shape = s.line(n, 0, block);
    EXPECT_EQ(shape.block[0], block);
    EXPECT_EQ(shape.grid[0], (n + block - 1) / block);
    EXPECT_THROW(s.line(n, 0, s.largest_line() + 1), ga::Error);
  });
}

TEST_F(RandomLimits, EveryDimensionIsCoveredIfAnyShapeCan) {
  for_many_kernels([&](const Scheduled &s) {
    const auto nd = static_cast<unsigned>(pick({2, 3}));
    const ga::Extent n{up_to_bits(20), up_to_bits(20), nd == 3 ? up_to_bits(18) : 1};
    const ga::Shape open = Scheduled::open(nd);
    Wide least_block = 1;
    bool fits = true;
    for (size_t d = 0; d < 3; ++d) {
      const size_t need = (n[d] + s.device.max_grid[d] - 1) / s.device.max_grid[d];
      least_block *= need;
      fits &= need <= s.device.max_block[d];
    }
    if (!fits || least_block > s.facts().max_block) {
      EXPECT_THROW(ga::schedule(s.device, s.facts(), n, open), ga::Error);
      return;
    }
    const ga::Shape shape = ga::schedule(s.device, s.facts(), n, open);
    s.expect_legal(shape);
    for (size_t d = 0; d < 3; ++d) {
      EXPECT_GE(shape.grid[d] * shape.block[d], n[d]);
      EXPECT_LT((shape.grid[d] - 1) * shape.block[d], n[d]);
    }
  });
}

TEST_F(RandomLimits, GridIsTheFewestWholeClustersThatCover) {
  for_many_kernels([&](Scheduled s) {
    s.device.max_grid[0] = INT32_MAX;
    s.kernel.cluster[0] = pick({1, 2, 3, 8});
    s.kernel.cluster[1] = pick({1, 2, 7});
    s.traits.loops = pick({0, 1}) != 0;
    const ga::Extent n{up_to_bits(20), up_to_bits(15), 1};
    const ga::Shape shape = ga::schedule(s.device, s.facts(), n, Scheduled::open(2));
    s.expect_legal(shape);
    for (size_t d = 0; d < 2; ++d) {
      EXPECT_EQ(shape.grid[d] % s.kernel.cluster[d], 0U);
      EXPECT_TRUE(s.traits.loops || shape.grid[d] * shape.block[d] >= n[d]);
      EXPECT_LT((shape.grid[d] - s.kernel.cluster[d]) * shape.block[d], n[d]);
    }
  });
}

TEST(Clusters, BlockGrowsWhereTheLastWholeClusterFallsShort) {
  Scheduled s;
  s.kernel.cluster[1] = 2;
  const ga::Extent n{4096, size_t{UINT16_MAX} * 8, 1};
  const ga::Shape shape = ga::schedule(s.device, s.facts(), n, Scheduled::open(2));
  s.expect_legal(shape);
  EXPECT_GE(shape.grid[1] * shape.block[1], n[1]);
  EXPECT_THROW(s.line(1000), ga::Error);
}

TEST(Clusters, TunedShapeIsFittedInWholeClusters) {
  Scheduled s;
  s.kernel.cluster[0] = 4;
  const ga::Extent n{1024, 1, 1};
  const auto tuned = ga::TunedShape::of(ga::ProblemClass::of(n, Scheduled::open(1), 0), n,
                                        {1, {8, 1, 1}, {128, 1, 1}});
  EXPECT_EQ(tuned.fit(s.device, s.facts(), {513, 1, 1}).value().grid[0], 8U);
}

TEST(Cooperative, AnotherBlockIsTakenWhereTheUsualOneDoesNotFit) {
  Scheduled s;
  // 56 registers leave room for 36 warps: nine blocks of 128 threads, but only four of 256.
  s.kernel.registers = 56;
  const size_t most = size_t{132} * 36 * 32;
  ASSERT_EQ(s.line(most).block[0], 256U);
  EXPECT_EQ(s.cooperative({most, 1, 1}, Scheduled::open(1)).value().block[0], 128U);
  EXPECT_FALSE(s.cooperative({most + 1, 1, 1}, Scheduled::open(1)));
  EXPECT_FALSE(s.cooperative({most, 1, 1}, {1, {0, 1, 1}, {256, 1, 1}}));
}

TEST(Cooperative, BlockIsNarrowedWhereItsIdleThreadsDoNotFit) {
  const Scheduled s;
  const ga::Extent n{33, 8000, 1};
  const ga::Shape shape = s.cooperative(n, Scheduled::open(2)).value();
  EXPECT_LE(shape.blocks(), s.room(shape.block_threads()));
  for (size_t d = 0; d < 2; ++d) EXPECT_GE(shape.grid[d] * shape.block[d], n[d]);
}

TEST(Cooperative, LoopingKernelFitsAroundWhatIsGiven) {
  Scheduled s;
  s.traits.loops = true;
  s.kernel.cluster[0] = 7;
  for (const ga::Shape &given : {Scheduled::open(2), ga::Shape{2, {0, 4, 1}, {0, 0, 1}},
                                 ga::Shape{2, {2100, 1, 1}, {0, 0, 1}}}) {
    const ga::Shape shape = s.cooperative({1 << 20, 1 << 10, 1}, given).value();
    const size_t room = s.room(shape.block_threads());
    EXPECT_TRUE(shape.blocks() <= room && 2 * shape.blocks() > room) << shape.blocks();
    EXPECT_EQ(shape.grid[0] % 7, 0U);
    for (size_t d = 0; d < 2; ++d)
      EXPECT_TRUE(given.grid[d] == 0 || given.grid[d] == shape.grid[d]);
  }
}

TEST(Scheduler, BatchThatIsOneBlockDeepIsShapedAsAPlane) {
  Scheduled s;
  s.traits.traffic.loads[2] = s.traits.traffic.stores[1] = 1;
  const auto block = [&](const ga::Extent &n, const ga::Shape &given) {
    return ga::schedule(s.device, s.facts(), n, given).block;
  };
  const ga::Extent plane = block({1000, 1000, 1}, Scheduled::open(2));
  EXPECT_EQ(block({1000, 1000, 100}, {3, {0, 0, 0}, {0, 0, 1}}), plane);
  EXPECT_EQ(block({1000, 1000, 1}, Scheduled::open(3)), plane);
}

TEST(Scheduler, CpuKeepsOneBlockSizeForEverySize) {
  Scheduled s;
  s.device.kind = GA_KIND_CPU;
  std::set<size_t> blocks;
  for (size_t n = 1; n < size_t{1} << 32; n = n * 3 / 2 + 1) blocks.insert(s.line(n).block[0]);
  EXPECT_EQ(blocks.size(), 1U);
}

TEST(Scheduler, RequiredBlockIsObeyed) {
  Scheduled s;
  s.traits.required_block = {48, 1, 1};
  EXPECT_EQ(s.line(1000).block[0], 48U);
  EXPECT_EQ(s.line(1000).grid[0], 21U);
  EXPECT_THROW(s.line(1000, 0, 64), ga::Error);
}

TEST(Scheduler, CostlierMergingGetsFewerThreads) {
  Scheduled s;
  s.traits.loops = true;
  size_t previous = SIZE_MAX;
  for (const int merging : {GA_MERGES_NOTHING, GA_MERGES_PER_WARP, GA_MERGES_PER_THREAD}) {
    s.traits.merging = merging;
    const ga::Shape shape = s.line(1 << 20);
    EXPECT_LT(shape.grid[0] * shape.block[0],
              std::exchange(previous, shape.grid[0] * shape.block[0]));
  }
}

TEST(Occupancy, NamesTheResourceThatLimitsIt) {
  const auto model = [](size_t registers, size_t block, size_t shared) {
    const ga::Occupancy found =
        ga::modelled_occupancy(hopper(), {0, 0, 0, 0, registers, 1024, 32, {}}, block, shared);
    return std::pair<size_t, int>(found.blocks, found.limited_by);
  };
  using Answer = std::pair<size_t, int>;
  EXPECT_EQ(model(16, 256, 0), Answer(8, GA_LIMITED_BY_THREADS));
  EXPECT_EQ(model(16, 32, 0), Answer(32, GA_LIMITED_BY_BLOCKS));
  EXPECT_EQ(model(128, 256, 0), Answer(2, GA_LIMITED_BY_REGISTERS));
  EXPECT_EQ(model(16, 256, 60000), Answer(3, GA_LIMITED_BY_SHARED_MEMORY));
  EXPECT_EQ(model(16, 256, SIZE_MAX), Answer(0, GA_LIMITED_BY_SHARED_MEMORY));
}

} // namespace
