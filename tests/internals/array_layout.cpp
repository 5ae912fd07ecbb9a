// Views and overlap, against lists of every element's offset.
#include "array/ops/layout.hpp"
#include "array/ops/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace ga::array {
namespace {

class RandomLayouts {
public:
  int64_t below(int64_t limit) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int64_t>(state_ >> 33) % limit;
  }

  Layout next() {
    Layout layout{{}, {}, 200 + below(12), size_t{1} << below(2)};
    for (int64_t rank = below(4); rank > 0; --rank) {
      layout.shape.push_back(1 + below(4));
      layout.strides.push_back(below(17) - 4);
    }
    return layout;
  }

private:
  uint64_t state_ = 1;
};

/// In C order.
std::vector<int64_t> offsets_in(const Layout &layout) {
  std::vector<int64_t> offsets(layout.count(), layout.offset);
  for (size_t i = 0; i < offsets.size(); ++i)
    for (size_t axis = layout.rank(), rest = i; axis-- > 0; rest /= layout.shape[axis])
      offsets[i] += static_cast<int64_t>(rest % layout.shape[axis]) * layout.strides[axis];
  return offsets;
}

std::set<int64_t> bytes_in(const Layout &layout) {
  const std::vector<int64_t> offsets = offsets_in(in_units(layout, 1));
  return {offsets.begin(), offsets.end()};
}

TEST(ArrayOverlap, IsNeverMissed) {
  RandomLayouts random;
  for (int round = 0; round < 20000; ++round) {
    const Layout a = random.next();
    const Layout b = random.next();
    const std::set<int64_t> bytes = bytes_in(a);
    const bool shared =
        std::ranges::any_of(bytes_in(b), [&](int64_t byte) { return bytes.contains(byte); });
    ASSERT_TRUE(!shared || may_overlap(a, b)) << round;
    ASSERT_TRUE(bytes.size() == a.bytes() || may_overlap_itself(a)) << round;
  }
}

TEST(ArrayOverlap, IsNotSeenBetweenInterleavedViews) {
  EXPECT_FALSE(may_overlap({{50}, {8}, 0, 4}, {{50}, {8}, 4, 4}));
  EXPECT_FALSE(may_overlap({{9, 3}, {40, 4}, 0, 4}, {{9, 7}, {-40, 4}, 332, 4}));
  EXPECT_FALSE(may_overlap_itself({{3, 9}, {4, -40}, 320, 4}));
}

TEST(ArrayReshape, IsAViewExactlyWhereStridesCanGiveOne) {
  RandomLayouts random;
  for (int round = 0; round < 20000; ++round) {
    const Layout layout = random.next();
    Layout guess{{}, {}, layout.offset, layout.itemsize};
    const std::vector<int64_t> offsets = offsets_in(layout);
    for (size_t step = 1; step < offsets.size();) {
      const auto size = static_cast<size_t>(1 + random.below(8));
      if (offsets.size() % (step * size) != 0) continue;
      guess.shape.insert(guess.shape.begin(), size);
      guess.strides.insert(guess.strides.begin(), offsets[step] - offsets[0]);
      step *= size;
    }
    const std::optional<Layout> view = reshaped(layout, guess.shape, Order::c);
    ASSERT_EQ(view.has_value(), offsets_in(guess) == offsets) << round;
    ASSERT_TRUE(!view || offsets_in(*view) == offsets) << round;
  }
}

} // namespace
} // namespace ga::array
