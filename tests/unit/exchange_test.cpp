// The ranks' meeting, with threads for ranks.
#include "runtime/job/exchange.hpp"

#include <deque>
#include <thread>

#include "fake_job.hpp"
#include "made_up_runs.hpp"
#include "profile/merge.hpp"
#include "random_profile.hpp"
#include "simulated_job.hpp"

namespace flopwatch::impl {
namespace {

template <class Program>
void run_job(Rank size, Program program) {
  std::vector<Profile> profiles;
  profiles.reserve(position(size));
  for (Rank rank = 0; rank < size; ++rank) profiles.push_back(random_profile(rank, 1));
  Post post;
  {
    std::deque<std::jthread> ranks;
    for (Rank rank = 0; rank < size; ++rank) {
      ranks.emplace_back([&, rank] {
        FakeJob job{post, rank, size};
        program(job, profiles[position(rank)]);
      });
    }
  }
  for (const auto& [route, box] : post.boxes) EXPECT_THAT(box, IsEmpty());
}

TEST(Exchange, PastTheBudgetMessagesDoNotGrowAndRoundsGrowAsTheLogarithm) {
  const auto simulated = [](std::int32_t ranks) {
    const auto profile_of = [](Rank rank) {
      MadeUpRank own;
      own.spend("Work", {.seconds = rank == 37 ? 9 : 2});
      return own.snapshot(rank);
    };
    Simulation job{ranks, profile_of, Budget::of_cells(48)};
    const Spread time = job.run().stages[0].events.at(0)[metric::time];
    EXPECT_EQ(time.max_rank, 37);
    EXPECT_EQ(time.sum, 2 * ranks + 7);
    return job;
  };
  const Simulation small = simulated(64);
  const Simulation large = simulated(512);
  EXPECT_EQ(small.rounds, 6);
  EXPECT_EQ(large.rounds, 9);
  EXPECT_EQ(large.largest_message, small.largest_message);
}

TEST(Exchange, ReachesEveryRankOfAnyJob) {
  for (const Rank size : {1, 2, 3, 7, 8, 13}) {
    Profile expected;
    for (Rank rank = 0; rank < size; ++rank) expected = merge(expected, random_profile(rank, 1));
    run_job(size, [&](FakeJob& job, const Profile& own) {
      EXPECT_EQ(broadcast(job, job.rank() == 0 ? "root" : "other"), "root");
      EXPECT_EQ(meet(job, Occasion::leave, own, job.rank() == 0),
                job.rank() == 0 ? expected : Profile{});
    });
  }
}

TEST(Exchange, TakesLogarithmicallyManyMessages) {
  run_job(64, [](FakeJob& job, const Profile& own) {
    meet(job, Occasion::leave, own, true);
    EXPECT_LE(job.receives, 2 * 6);
  });
}

TEST(Exchange, OnlyRankZerosWishCounts) {
  run_job(3, [](FakeJob& job, const Profile& own) {
    EXPECT_EQ(meet(job, Occasion::leave, own, job.rank() != 0), std::nullopt);
  });
}

TEST(Exchange, NeverHangsWhenRanksDisagreeOnTheOccasion) {
  constexpr Rank size = 4;
  for (unsigned seed = 0; seed < 50; ++seed) {
    run_job(size, [seed](FakeJob& job, const Profile& own) {
      std::mt19937 random{seed * size + position(job.rank())};
      for (auto views = random() % 3; views > 0; --views) meet(job, Occasion::view, own, true);
      const bool finishes = random() % 2 == 0;
      auto report = meet(job, finishes ? Occasion::finish : Occasion::leave, own, true);
      if (finishes) meet(job, Occasion::leave, {}, false);
      if (job.rank() != 0) return;
      EXPECT_GE(report.value_or(Profile{}).ranks(), 1) << "seed " << seed;
    });
  }
}

TEST(Exchange, AFinishOnOneRankAloneStillGivesTheWholeReport) {
  for (const Rank early : {0, 2}) {
    run_job(3, [early](FakeJob& job, const Profile& own) {
      const bool finishes = job.rank() == early;
      const auto report = meet(job, finishes ? Occasion::finish : Occasion::leave, own, true);
      if (finishes) meet(job, Occasion::leave, {}, false);
      EXPECT_EQ(report.value_or(own).ranks(), job.rank() == 0 ? 3 : 0);
    });
  }
}

}  // namespace
}  // namespace flopwatch::impl
