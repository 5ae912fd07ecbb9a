#include "array/collectives/neighbours.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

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

TEST(Neighbours, SeeADeathThoughAForkedChildLivesOn) {
  std::optional<Neighbours> dying(std::in_place);
  Neighbours watching;
  watching.connect({&dying->name(), 1});
  dying->accept();
  const pid_t child = fork();
  if (child == 0) _exit(raise(SIGSTOP));
  ASSERT_EQ(waitpid(child, nullptr, WUNTRACED), child);
  dying.reset();
  EXPECT_EQ(watching.departures().size(), 1);
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

TEST(Neighbours, DoNotBelieveAnotherUser) {
  constexpr uid_t nobody = 65534;
  Neighbours rank;
  if (geteuid() != 0 || seteuid(nobody) != 0) GTEST_SKIP() << "only root can be two users";
  Neighbours stranger;
  ASSERT_EQ(seteuid(0), 0);
  rank.connect({&stranger.name(), 1});
  stranger.accept();
  stranger.say_farewell(0);
  EXPECT_TRUE(rank.departures().empty());
}
