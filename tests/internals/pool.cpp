#include "core/memory/pool.hpp"

#include <gtest/gtest.h>

TEST(Pool, BinHoldsItsSizeWithAtMostAnEighthToSpare) {
  ga::Bin previous = ga::bin_for(0);
  for (size_t size = 257; size < size_t{1} << 62; size = previous.capacity + 1) {
    const ga::Bin bin = ga::bin_for(size);
    ASSERT_EQ(bin.index, previous.index + 1) << size;
    ASSERT_TRUE(bin.capacity >= size && bin.capacity <= size + size / 8) << size;
    ASSERT_EQ(ga::bin_for(bin.capacity).index, bin.index) << size;
    previous = bin;
  }
}
