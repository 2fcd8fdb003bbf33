// Comparing runs: old with new, and few ranks with many.
#include "made_up_runs.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

using Spent = std::vector<std::pair<std::string, MadeUpRank::Calls>>;

Profile run_of(const Spent& events, std::int32_t ranks = 1) {
  return made_up_run(ranks, [&](MadeUpRank& own, Rank) {
    for (const auto& [name, calls] : events) own.spend(name, calls);
  });
}

// The events that fail, when A takes these times in the old runs and the new.
std::size_t failures(const std::vector<Ticks>& before, const std::vector<Ticks>& after) {
  std::vector<Profile> runs;
  for (const auto* side : {&before, &after}) {
    for (const Ticks seconds : *side)
      runs.push_back(run_of({{"A", {seconds}}, {"Rest", {1'000'000}}}));
  }
  return compare(runs, before.size(), Gate{0.05}).failures();
}

std::string_view refusal_of(const std::vector<Profile>& runs, const Gate& gate = {}) {
  try {
    compare(runs, 1, gate);
  } catch (const GateRefusal& refusal) {
    return refusal.id;
  }
  return {};
}

TEST(Comparison, SaysWhatChangedMostAndWhy) {
  const std::vector runs{run_of({{"Oftener", {.seconds = 10, .count = 2}},
                                 {"Slower", {10}},
                                 {"Same", {5}},
                                 {"Gone", {3}}}),
                         run_of({{"Oftener", {.seconds = 20, .count = 4}},
                                 {"Slower", {40}},
                                 {"Same", {5}},
                                 {"A|new", {1}}})};
  EXPECT_THAT(
      comparison_report(compare(runs, 1), runs, {.format = StudyFormat::markdown, .style = {}}),
      HasSubstr(
          "| Main Stage | (whole stage) | 28 s | 66 s | +38 s | +135.7% |  |  |  |\n"
          "| Main Stage | Slower | 10 s | 40 s | +30 s | +300.0% | 0% | +300.0% | time per call |\n"
          "| Main Stage | Oftener | 10 s | 20 s | +10 s | +100.0% | +100.0% | 0% | calls |\n"
          "| Main Stage | Gone | 3 s |  | -3 s |  |  |  | vanished |\n"
          "| Main Stage | A\\|new |  | 1 s | +1 s |  |  |  | new |\n\n"));
}

TEST(Comparison, TheGateSeesThroughNoiseAndIgnoresSmallEvents) {
  EXPECT_EQ(failures({100'000}, {105'000}), 0);
  EXPECT_EQ(failures({100'000}, {105'001}), 1);
  EXPECT_EQ(failures({100}, {10'000}), 0);
  EXPECT_EQ(failures({100'000, 80'000, 101'000}, {100'000, 140'000, 102'000}), 0);
  EXPECT_EQ(failures({100'000, 100'000}, {99'000, 130'000}), 0);
  EXPECT_EQ(failures({100'000, 100'000, 500'000}, {120'000, 121'000, 119'000}), 1);
}

TEST(Comparison, ExactFiguresGateEvenSmallAndNewEvents) {
  const std::vector runs{
      run_of({{"A", {.seconds = 0, .flops = 100}}, {"Rest", {100}}}),
      run_of({{"A", {.seconds = 0, .flops = 101}}, {"Rest", {100}}, {"New", {0}}})};
  EXPECT_EQ(compare(runs, 1, Gate{0, {Figure::time, Figure::messages}}).failures(), 0);
  EXPECT_EQ(compare(runs, 1, Gate{0, {Figure::flops}}).failures(), 3);
  EXPECT_EQ(compare(runs, 1, Gate{0, {Figure::count}}).failures(), 1);
}

TEST(Comparison, HowOftenAProgramPollsIsNotExact) {
  for (const char* name : {"MPI_Testall", "MPI_Iprobe", "MPI_Waitsome", "MPI_Wait"}) {
    const std::vector runs{run_of({{name, {.seconds = 1, .count = 5}}}),
                           run_of({{name, {.seconds = 1, .count = 9}}})};
    EXPECT_EQ(compare(runs, 1, Gate{0, {Figure::count}}).failures(),
              name == std::string{"MPI_Wait"} ? 1 : 0);
  }
}

TEST(Comparison, TheGateRefusesAProfileThatLostRanksOrCalls) {
  const Profile whole = run_of({{"A", {10}}}, 4);
  Profile half = run_of({{"A", {10}}}, 2);
  half.run.job_size = 4;
  Profile failing = whole;
  failing.misuses.push_back(Misuse::of_failed_calls(1, 0));
  EXPECT_EQ(refusal_of({whole, half}), "missing-ranks");
  EXPECT_EQ(refusal_of({half, whole}), "missing-ranks");
  EXPECT_EQ(refusal_of({whole, failing}), "failed-calls");
  EXPECT_EQ(compare(std::vector{half, half}, 1, Gate{0}).failures(), 0);
}

TEST(Comparison, AFailedRunIsWarnedOfAndNotGated) {
  std::vector runs{run_of({{"A", {1}}}), run_of({{"A", {1}}})};
  runs[1].run.exit_status = 3;
  EXPECT_THAT(compare(runs, 1).warnings, ElementsAre("A run failed, with exit status 3."));
  EXPECT_EQ(refusal_of(runs), "failed");
}

TEST(Comparison, WarnsOfDifferentSetUpsAndRefusesABlindGate) {
  std::vector runs{run_of({{"A", {1}}}), run_of({{"A", {1}}}, 2)};
  runs[0].run.options = {{"-log_view", "a", ""}, {"-pc_type", "ilu", ""}};
  runs[1].run.options = {{"-log_view", "b", ""}, {"-pc_type", "gamg", ""}};
  runs[1].run.debug_build = true;
  EXPECT_THAT(compare(runs, 1).warnings,
              ElementsAre(HasSubstr("from 1 to 2 ranks"), HasSubstr("debug"),
                          "Their options differ: -pc_type."));
  runs[0].metrics[metric::flops].known = false;
  EXPECT_EQ(refusal_of(runs, Gate{0, {Figure::flops}}), "missing-metric");
}

TEST(Scaling, NamesWhereAndWhyStrongScalingStops) {
  const auto on = [](std::int32_t ranks, Ticks dot, int iterations) {
    return run_of({{"Work", {960 / ranks}}, {"Dot", {.seconds = dot, .count = iterations}}}, ranks);
  };
  const Scaling scaling =
      scaling_of({on(8, 130, 30), on(1, 40, 10), on(2, 20, 10), on(2, 20, 10), on(2, 900, 10)},
                 ScalingKind::strong);
  EXPECT_THAT(scaling.ranks, ElementsAre(1, 2, 8));
  EXPECT_THAT(scaling.curves.front().speedup, ElementsAre(1, 2, 4));
  EXPECT_THAT(scaling.curves.front().efficiency, ElementsAre(1, 1, 0.5));
  EXPECT_THAT(scaling.verdict, ElementsAre(HasSubstr("Scaling stops after 2 ranks"),
                                           HasSubstr("'Dot' goes from 40 s to 130 s"),
                                           HasSubstr("rise from 10 to 30"), HasSubstr("fastest")));
}

TEST(Scaling, WeakScalingWantsAConstantTime) {
  const std::vector runs{run_of({{"Work", {.seconds = 90, .flops = 1}}}),
                         run_of({{"Work", {.seconds = 100, .flops = 1}}}, 4)};
  EXPECT_THAT(scaling_of(runs, ScalingKind::weak).verdict,
              ElementsAre("The run scales to 4 ranks, with an efficiency of 90%."));
  EXPECT_THAT(scaling_of(runs, ScalingKind::strong).warnings, ElementsAre(HasSubstr("for --weak")));
  EXPECT_THROW(scaling_of({runs[0], runs[0]}, ScalingKind::weak), std::invalid_argument);
}

}  // namespace
}  // namespace flopwatch::impl
