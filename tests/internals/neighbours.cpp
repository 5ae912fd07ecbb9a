#include "array/collectives/neighbours.hpp"

#include <gtest/gtest.h>

using ga::collectives::Neighbours;

TEST(Neighbours, TellAFarewellFromADeathAndLeaveOutOtherMachines) {
  std::array<std::optional<Neighbours>, 3> ranks;
  std::vector<Neighbours::Name> names;
  names.reserve(ranks.size() + 1);
  for (auto &rank : ranks) names.push_back(rank.emplace().name());
  names.push_back(Neighbours().name());
  for (auto &rank : ranks) rank->connect(names);
  for (auto &rank : ranks) rank->accept();
  EXPECT_TRUE(ranks[0]->departures().empty());

  ranks[2]->say_farewell(7);
  ASSERT_EQ(ranks[0]->departures().size(), 1);
  ranks[1].reset();
  const auto &gone = ranks[0]->departures();
  ASSERT_EQ(gone.size(), 2);
  EXPECT_EQ(gone[0].rank, 2);
  EXPECT_EQ(gone[0].collectives, 7);
  EXPECT_EQ(gone[1].rank, 1);
  EXPECT_EQ(gone[1].collectives, std::nullopt);
}
