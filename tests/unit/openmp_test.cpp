#include "analysis/account.hpp"
#include "features/openmp/region_counter.hpp"
#include "watched_rank.hpp"

namespace flopwatch::impl {
namespace {

using testing::FieldsAre;

[[gnu::noinline]] void stands_for_a_region() { Rig::pass(0); }

struct RankWithThreads : WatchedRank {
  RankWithThreads() : WatchedRank{{}} { logger.start(counter); }

  // The threads spin while they wait.
  void region(Ticks seconds, const std::vector<Ticks>& works, bool has_tasks = false) {
    main();
    team->clear();
    const auto threads = static_cast<std::uint32_t>(works.size());
    for (std::uint32_t thread = 0; thread < threads; ++thread)
      team->join(thread, threads, 0)->wait(works[thread]);
    if (has_tasks) team->note_task();
    counter->count(address_in(stands_for_a_region), start, seconds, *team);
    spend(seconds, static_cast<double>(seconds));
  }

  Ticks start = now;
  std::unique_ptr<openmp::Team> team = std::make_unique<openmp::Team>();
  std::shared_ptr<openmp::RegionCounter> counter = std::make_shared<openmp::RegionCounter>(logger);
};

TEST(Regions, ImbalanceCountsInEachCallWhicheverThreadIsLate) {
  RankWithThreads rank;
  rank.region(50, {50, 10});
  rank.region(50, {10, 50});
  const Profile profile = rank.profile();
  const ParallelRegion& region = profile.regions.at(0);
  EXPECT_THAT(region.function, HasSubstr("stands_for_a_region"));
  EXPECT_THAT(std::tie(region.calls, region.seconds, region.longest_work, region.mean_work),
              FieldsAre(2, 100, 100, 60));
  EXPECT_THAT(region.work_by_thread, ElementsAre(60, 60));
  EXPECT_EQ(seconds_of(account_of(profile), part::thread_wait), 40);
  EXPECT_EQ(seconds_of(account_of(profile), part::compute), 60);
  ASSERT_THAT(ids_found(profile), ElementsAre("uneven-threads"));
  const Finding finding = findings_of(profile)[0];
  EXPECT_THAT(std::tie(finding.seconds, finding.event, finding.function),
              FieldsAre(40, "Work", region.function));
}

TEST(Regions, EachLossHasItsFinding) {
  const auto found_with = [](Ticks alone, Ticks seconds, const std::vector<Ticks>& works,
                             bool has_tasks = false) {
    RankWithThreads rank;
    WatchedRank::spend(alone, static_cast<double>(alone));
    rank.region(seconds, works, has_tasks);
    std::vector<std::pair<std::string_view, double>> found;
    for (const Finding& each : findings_of(rank.profile()))
      found.emplace_back(each.id, each.seconds);
    return found;
  };
  EXPECT_THAT(found_with(5, 95, {95, 90, 92, 94}), IsEmpty());
  EXPECT_THAT(found_with(80, 20, {20, 20, 20, 20}), ElementsAre(FieldsAre("idle-threads", 60)));
  EXPECT_THAT(found_with(0, 100, {55, 55}), ElementsAre(FieldsAre("thread-barriers", 45)));
  EXPECT_THAT(found_with(80, 20, {0}), IsEmpty());
  EXPECT_THAT(found_with(0, 100, {90, 1}, true), IsEmpty());
}

TEST(Regions, AMainThreadThatIsInMpiIsNotTakenToHaveMoreWork) {
  RankWithThreads rank;
  WatchedRank::spend(1, 1);
  rank.main().enter_mpi();
  rank.main().leave_mpi();
  rank.region(100, {100, 5});
  EXPECT_TRUE(rank.profile().regions.at(0).calls_mpi);
  EXPECT_THAT(ids_found(rank.profile()), IsEmpty());
}

TEST(Regions, OneThreadDoesAllTheWorkOfAMarkedEvent) {
  Rig rig;
  const EventId sweep = rig.event("Sweep");
  rig.run(sweep, 100);
  for (int other = 0; other < 3; ++other) Rig::run(rig.logger.admit_thread(), sweep, 0);
  const Finding finding = findings_of(rig.snapshot()).at(0);
  EXPECT_THAT(std::tie(finding.id, finding.seconds, finding.event),
              FieldsAre("uneven-threads", 75, "Sweep"));
}

}  // namespace
}  // namespace flopwatch::impl
