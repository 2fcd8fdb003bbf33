// What the HTML pages work out beyond the other reports.
#include "analysis/call_paths.hpp"
#include "analysis/rank_columns.hpp"
#include "handlers/tree.hpp"
#include "made_up_runs.hpp"

namespace flopwatch::impl {
namespace {

Profile with_a_straggler(const Budget& budget) {
  Profile job;
  for (Rank rank = 0; rank < 10; ++rank) {
    MadeUpRank own;
    own.spend("A", {.seconds = rank == 5 ? 30 : 10, .in_mpi = rank == 5 ? 0 : 4});
    job = merge(std::move(job), own.snapshot(rank), budget);
  }
  return job;
}

TEST(RankColumns, ShowAStragglerHoweverRanksAreJoined) {
  for (const Budget budget : {Budget{}, Budget::of_cells(9)}) {
    const Profile job = with_a_straggler(budget);
    const RankColumns columns{job, 4};
    const Row event = Row{job}.stages().front().events().front();
    EXPECT_EQ(columns.spans().back().first, 8);
    EXPECT_EQ(columns.spans().back().last, 9);
    EXPECT_THAT(columns.seconds(event, RankColumns::Measure::time), ElementsAre(10, 30, 10));
    EXPECT_THAT(columns.seconds(event, RankColumns::Measure::outside_mpi),
                ElementsAre(6, job.bin_width == 1 ? 30 : 26, 6));
  }
}

Profile with_inner_call(const std::string& name, Ticks seconds) {
  MadeUpRank own;
  own.logger.start(std::make_shared<Tree>(own.logger));
  own.main().begin(own.event("Outer"));
  own.spend(name, {seconds});
  Rig::pass(1);
  own.main().end(own.event("Outer"));
  return own.snapshot();
}

TEST(CallPaths, LayRunsOverEachOtherAndKeepTheLongest) {
  const std::vector runs{with_inner_call("Old", 2), with_inner_call("New", 5)};
  const std::vector<CallPath> all = call_paths_of(runs, 10);
  ASSERT_EQ(all.size(), 4);
  EXPECT_THAT(all[1].seconds, ElementsAre(3, 6));
  EXPECT_THAT(all[1].self_seconds, ElementsAre(1, 1));
  EXPECT_THAT(all[2].seconds, ElementsAre(2, 0));

  const std::vector<CallPath> longest = call_paths_of(runs, 3);
  ASSERT_EQ(longest.size(), 3);
  EXPECT_EQ(longest[2].name, "New");
  EXPECT_EQ(longest[2].parent, 1);
}

}  // namespace
}  // namespace flopwatch::impl
