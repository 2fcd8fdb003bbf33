#include "analysis/account.hpp"
#include "analysis/efficiency.hpp"
#include "analysis/own_times.hpp"
#include "handlers/tree.hpp"
#include "made_up_runs.hpp"
#include "reports/analysis.hpp"
#include "reports/formats.hpp"

namespace flopwatch::impl {
namespace {

// Rank 0 works for 40 s and rank 1 for 80 s, of the 100 s that follow the start of MPI.
Profile uneven_job(Ticks start_up, Budget budget = {}) {
  const auto program = [=](MadeUpRank& own, Rank rank) {
    const Ticks starting = start_up * (rank + 1);
    const Ticks working = Ticks{40} * (rank + 1);
    if (starting > 0) own.spend("MPI_Init", {.seconds = starting, .in_mpi = starting});
    own.spend("Work", {.seconds = working, .flops = 1e9 * (rank + 1)});
    own.spend("VecNorm", {.seconds = 100 - working, .in_mpi = 100 - working});
  };
  return made_up_run(2, program, budget);
}

TEST(OwnTimes, DoNotExceedTheTimeOfAnEventThatWentOnDuringTheSnapshot) {
  MadeUpRank own;
  own.logger.start(std::make_shared<Tree>(own.logger));
  own.spend("Work", {.seconds = 10});
  Profile profile = own.snapshot();
  for (auto& node : profile.tree) node.cell.add({{metric::time, 5}});
  EXPECT_EQ(OwnTimes{profile}.of(Row{profile}.stages().front().events().front()), 10);
}

TEST(AnalysisReport, HasTheAccountTheEfficienciesAndTheFindings) {
  EXPECT_EQ(analysis_report(uneven_job(0)),
            R"({"format": "flopwatch-analysis",
 "version": 1,
 "seconds": 100,
 "account": {"unknown": 100},
 "mpi_seconds": 40,
 "efficiency": {"parallel": 0.6, "load_balance": 0.75, "communication": 0.8},
 "stages": [
  {"name": "Main Stage", )"
            R"("efficiency": {"parallel": 0.6, "load_balance": 0.75, "communication": 0.8}}],
 "findings": [
  {"id": "uneven-work", )"
            R"("what": "The work of 'Work' is split unevenly: rank 1 does 2.0 times the flops of )"
            R"(rank 0.", "evidence": "Outside MPI it takes 80 s on rank 1, 60 s on average and )"
            R"(40 s on the fastest.", "advice": "Repartition so that the ranks get equal work, )"
            R"(weighting rows or cells by what they cost.", "seconds": 20, "stage": "Main Stage", )"
            R"("event": "Work", "function": null, "line": null, )"
            R"("file": null, "host": null, "ranks": [1]}]}
)");
}

TEST(AnalysisReport, StartingMpiIsStartUpAndNoLossOfEfficiency) {
  for (const Budget budget : {Budget{}, Budget::of_cells(1)}) {
    const Profile profile = uneven_job(10, budget);
    EXPECT_THAT(account_of(profile), ElementsAre(testing::FieldsAre("start_up", 15),
                                                 testing::FieldsAre("unknown", 105)));
    EXPECT_EQ(mpi_seconds_of(profile), 40);
    const Efficiency found = efficiency_of(Row{profile}).value_or(Efficiency{});
    EXPECT_THAT((std::array{found.parallel, found.load_balance, found.communication}),
                ElementsAre(0.6, 0.75, 0.8));
  }
}

TEST(AnalysisReport, EfficienciesNeedEveryRanksTimeInMpi) {
  Profile profile = uneven_job(0);
  profile.run.job_size = 3;
  EXPECT_FALSE(efficiency_of(Row{profile}));
  profile.run.job_size = 2;
  profile.run.counts_mpi = false;
  EXPECT_THAT(analysis_report(profile), HasSubstr("{\"unknown\": 100},\n \"findings\""));
}

TEST(Overview, SaysWhatShareOfAnEventsFlopsOtherThreadsDid) {
  Profile profile = made_up_run(
      1, [](MadeUpRank& own, Rank) { own.spend("Work", {.seconds = 1, .flops = 400}); });
  EXPECT_THAT(format_named("overview").draw(profile), testing::Not(HasSubstr("threads")));
  Values by_others;
  by_others.set(metric::other_threads_flops, 300);
  profile.stages.front().events.begin()->second.add(by_others);
  EXPECT_THAT(format_named("overview").draw(profile), HasSubstr("75% of the flops of 'Work'"));
  EXPECT_THAT(format_named("html").draw(profile), HasSubstr("\"other_threads_share\": 0.75"));
}

}  // namespace
}  // namespace flopwatch::impl
