#include "analysis/comparison.hpp"
#include "analysis/findings.hpp"
#include "analysis/over_time.hpp"
#include "analysis/per_step.hpp"
#include "analysis/scaling.hpp"
#include "reports/formats.hpp"
#include "reports/situation.hpp"
#include "reports/studies.hpp"
#include "stepping_rank.hpp"

namespace flopwatch::impl {
namespace {

using testing::FieldsAre;

constexpr double one_tick = SteppingRank::tick;
constinit MpiFunction all_reduce{"MPI_Allreduce"};
constinit MpiFunction gather_call{"MPI_Gather"};

std::vector<Finding> trends_in(const Profile& profile) {
  std::vector<Finding> findings = findings_of(profile);
  std::erase_if(findings, [](const Finding& each) {
    return each.id != "slowing-down" && each.id != "memory-growth";
  });
  return findings;
}

TEST(Steps, TheSlowestAreKeptWithWhatWasDifferent) {
  const Profile profile = marked_steps(5000, [](SteppingRank& rank, int step) {
    rank.main().begin(rank.event("Step"));
    rank.work("Solve", step == 4000 ? 258 : 2);
    if (step == 1234) rank.work("Output", 512);
    if (step == 4000) SteppingRank::without_core += 256;
    rank.main().end(rank.event("Step"));
  });
  const std::vector<SlowStep>& slowest = profile.steps.slowest;
  ASSERT_EQ(slowest.size(), Steps::max_slowest);
  EXPECT_EQ(slowest[0].step, 1234);
  EXPECT_NEAR(slowest[0].seconds, 514 * one_tick, 1e-9);
  EXPECT_THAT(slowest[0].excesses[0], FieldsAre(StepExcess::Kind::event, "Output", 0.5));
  EXPECT_EQ(slowest[1].step, 4000);
  EXPECT_THAT(slowest[1].excesses[1], FieldsAre(StepExcess::Kind::part, "no_core", 0.25));
  EXPECT_THAT(format_named("overview").draw(profile),
              HasSubstr("The slowest is step 1,234, with 502 ms: 500 ms more in 'Output'."));
}

TEST(Steps, ASlowStepNamesTheRankThatHeldUpTheOthers) {
  const Profile profile = stepping_job(3, [](SteppingRank& rank, Rank own) {
    for (int step = 0; step < 20; ++step) {
      rank.work("Solve", step == 9 && own == 1 ? 200 : 16);
      rank.collective(all_reduce, 1, step == 9 && own != 1 ? 185 : 0);
      rank.step();
    }
  });
  EXPECT_EQ(profile.steps.slowest[0].rank, 1);
  EXPECT_EQ(profile.steps.slowest[0].excesses[0].name, "Solve");
}

TEST(Steps, TheProgramsOwnOverrideThoseOfPetsc) {
  const Profile profile = stepping_job(1, [](SteppingRank& rank, Rank) {
    for (int step = 0; step < 12; ++step) {
      rank.work("TSStep", 1);
      rank.step(StepSource::petsc);
      if (step % 3 == 2) rank.step();
    }
  });
  EXPECT_EQ(steps_in_words(profile.steps), "4 steps");
  EXPECT_THAT(profile.spans.events[0].count, ElementsAre(3, 3, 3, 3, 0));
}

std::string inferred_from(const std::function<void(SteppingRank&, int)>& body, int steps = 400) {
  const Profile profile = stepping_job(1, [&](SteppingRank& rank, Rank) {
    for (std::uintptr_t site = 1000; site < 3000; ++site) rank.collective(gather_call, site);
    for (int step = 0; step < steps; ++step) body(rank, step);
  });
  return profile.steps.ranks > 0 ? steps_in_words(profile.steps) : "none";
}

TEST(Steps, AreInferredFromTheOutermostLoopOfCollectives) {
  const std::string of_gather = "400 steps, inferred from the calls of MPI_Gather";
  const auto with_iterations = [](auto iterations) {
    return [=](SteppingRank& rank, int step) {
      for (int i = 0; i < iterations(step); ++i) rank.collective(all_reduce, 1, 1);
      rank.collective(gather_call, 2, 1);
    };
  };
  EXPECT_EQ(inferred_from(with_iterations([](int step) { return 20 + step % 7; })), of_gather);
  EXPECT_EQ(inferred_from(with_iterations([](int) { return 3; })), of_gather);
  const auto with_checkpoints = [](SteppingRank& rank, int step) {
    rank.collective(all_reduce, 1, 1);
    if (step % 20 == 0) rank.collective(gather_call, 2, 30);
  };
  EXPECT_EQ(inferred_from(with_checkpoints), "400 steps, inferred from the calls of MPI_Allreduce");
  EXPECT_EQ(inferred_from(with_checkpoints, 7), "none");
  EXPECT_EQ(inferred_from([](SteppingRank& rank, int step) {
              step < 20 ? rank.collective(all_reduce, 1, 1) : Rig::pass(1);
            }),
            "none");
}

TEST(Steps, InferredOnesTellProgressInSpansOfTime) {
  const Profile profile = stepping_job(1, [](SteppingRank& rank, Rank) {
    for (int step = 0; step < 24; ++step) {
      rank.work_in_time("Solve", step < 16 ? 8 : 32);
      rank.collective(all_reduce, 1);
    }
  });
  std::vector<double> steps;
  for (const SpanPlace& place : places_of_spans(profile)) steps.push_back(std::round(place.steps));
  EXPECT_THAT(steps, ElementsAre(0, 8, 8, 2, 2, 2, 2, 0));
  EXPECT_NEAR(inferred_steps_in_last(profile, 0.125), 4, 1e-6);
}

TEST(SlowingDown, IsNotAnotherPhaseAtTheEndOfInferredSteps) {
  const auto trends = [](auto length) {
    return trends_in(stepping_job(1, [=](SteppingRank& rank, Rank) {
      for (int step = 0; step < 100; ++step) {
        rank.work_in_time("Solve", length(step));
        rank.collective(all_reduce, 1);
      }
    }));
  };
  EXPECT_THAT(trends([](int step) { return step < 80 ? 4 : 100; }), IsEmpty());
  EXPECT_EQ(trends([](int step) { return 4 + step; }).size(), 1U);
}

TEST(SlowingDown, NamesTheInnermostEventThatGrows) {
  const auto findings = trends_in(marked_steps(100, [](SteppingRank& rank, int step) {
    rank.main().begin(rank.event("Step"));
    for (int i = 0; i <= step; ++i) rank.work("Search", 2);
    rank.main().end(rank.event("Step"));
  }));
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].what, "Steps get slower: the last take 100 times as long as the first.");
  EXPECT_NEAR(findings[0].seconds, 9900 * one_tick, 1e-6);
  EXPECT_THAT(findings[0].advice, HasSubstr("called ever more often"));
  EXPECT_EQ(findings[0].event, "Search");
}

TEST(MemoryGrowth, SaysHowFastOnWhichRankAndWhenTheLimitIsReached) {
  Profile profile = stepping_job(2, [](SteppingRank& rank, Rank own) {
    for (int step = 0; step < 100; ++step) {
      rank.work("A", 1024);
      SteppingRank::memory += own == 1 ? 1e7 : 0;
      rank.step();
    }
    SteppingRank::memory = 1e6;
  });
  profile.hosts = {{.name = "n1",
                    .processor = "",
                    .ranks = 2,
                    .cpus = "",
                    .cpu_quotas = {},
                    .memory = 7.2e9,
                    .memory_limits = {},
                    .peak_resident = 1.2e9}};
  const auto findings = trends_in(profile);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].what, "Memory grows by 10 MB a step on rank 1, and does not fall back.");
  EXPECT_THAT(findings[0].evidence,
              HasSubstr("'n1' would reach its limit of 7.2 GB after another 10 min, or 600 steps"));
}

TEST(Trends, AreNotSeenInHealthyRuns) {
  for (const int steps : {9, 60, 100, 1000, 4097}) {
    for (const int period : {2, 3, 10, 31, 33, 64, steps / 2, steps - 1}) {
      EXPECT_THAT(trends_in(marked_steps(steps,
                                         [=](SteppingRank& rank, int step) {
                                           const bool is_checkpoint = step % period == 0;
                                           SteppingRank::memory = 1e8 * std::min(step + 1, 2) +
                                                                  (is_checkpoint ? 5e8 : 0);
                                           rank.work("A", is_checkpoint ? 500 : 10);
                                         })),
                  IsEmpty())
          << steps << ' ' << period;
    }
  }
  const auto loses_its_core = [](SteppingRank& rank, int step) {
    SteppingRank::without_core += step < 50 ? 0 : 20;
    rank.work("A", step < 50 ? 10 : 30);
  };
  EXPECT_THAT(trends_in(marked_steps(100, loses_its_core)), IsEmpty());
}

Profile run_with_warm_up(int steps, Ticks each, std::int32_t ranks = 1) {
  return stepping_job(ranks, [=](SteppingRank& rank, Rank) {
    for (int step = 0; step < steps; ++step) {
      rank.work("Solve", step < 5 ? 1000 : each, 8);
      rank.step();
    }
    rank.work("Output", 5000);
  });
}

TEST(OneStep, RunsOfDifferentLengthsCompareWithoutTheirWarmUp) {
  std::vector runs{run_with_warm_up(50, 64), run_with_warm_up(400, 80)};
  const Comparison whole = compare(runs, 1);
  EXPECT_THAT(whole.warnings, testing::Contains(HasSubstr("from 50 to 400 steps")));
  EXPECT_THAT(headline_of(whole), HasSubstr("A step went from 137 ms to 87.1 ms"));

  for (Profile& run : runs) run = of_one_step(run, 5);
  const Comparison each = compare(runs, 1, Gate{0, {"count", "flops"}});
  EXPECT_EQ(each.result.rows_with(Verdict::fail), 0);
  EXPECT_NEAR(each.changes[0][Figure::time].fraction(), 0.25, 1e-6);
  EXPECT_EQ(each.changes[1].event, "Solve");
  EXPECT_THAT(each.changes[1][Figure::flops], FieldsAre(8, 8));
  EXPECT_EQ(compare(runs, 1, Gate{0.2}).result.rows_with(Verdict::fail), 2);
  EXPECT_THROW(of_one_step(run_with_warm_up(5, 1), 5), std::invalid_argument);
}

TEST(OneStep, ScalesOverRanks) {
  const Scaling scaling = scaling_of(
      {of_one_step(run_with_warm_up(20, 64), 5), of_one_step(run_with_warm_up(40, 32, 4), 5)}, {});
  EXPECT_THAT(scaling.curves.front().efficiency, ElementsAre(1, 0.5));
  EXPECT_THAT(scaling.curves.back().efficiency, ElementsAre(1, 0.5));
}

TEST(Top, ShowsStepsASecondAndTheTrendOfMemory) {
  std::vector<RankState> states(2);
  for (const Rank rank : {0, 1}) {
    RankState& state = states[position(rank)];
    state.rank = rank;
    state.taken = state.interval = 10;
    state.threads = {{}};
    state.recent = {
        .seconds = 10, .steps = 25, .resident = 2e9 / (rank + 1), .resident_change = 5e7 * rank};
  }
  const std::string view = top_view(states, {}, 50);
  EXPECT_THAT(view, HasSubstr("In the last 10 s: 2.5 steps/s,"));
  EXPECT_THAT(view, HasSubstr("Memory of rank 1: 1 GB, rising by 5 MB/s"));
}

}  // namespace
}  // namespace flopwatch::impl
