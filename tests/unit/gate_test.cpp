// The gate's three verdicts, and what it can look at.
#include <numbers>
#include <random>

#include "made_up_runs.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

using testing::DoubleNear;

Profile run_with(const std::function<void(MadeUpRank&)>& program) {
  return made_up_run(1, [&](MadeUpRank& own, Rank) { program(own); });
}

// Event A takes these times in the old runs and the new.
Comparison timed(const std::vector<Ticks>& before, const std::vector<Ticks>& after,
                 const Gate& gate, Ticks rest = 0) {
  std::vector<Profile> runs;
  for (const auto* side : {&before, &after}) {
    for (const Ticks seconds : *side)
      runs.push_back(run_with([=](MadeUpRank& own) {
        own.spend("A", {seconds});
        own.spend("Rest", {rest});
      }));
  }
  return compare(runs, before.size(), gate);
}

Verdict verdict_on(const std::vector<Ticks>& before, const std::vector<Ticks>& after) {
  return timed(before, after, Gate{0.05}, 1'000'000).result.verdict;
}

std::size_t failures(const std::vector<Profile>& runs, const Gate& gate) {
  return compare(runs, 1, gate).result.rows_with(Verdict::fail);
}

std::string_view refusal_of(const std::vector<Profile>& runs, const Gate& gate = {}) {
  try {
    compare(runs, 1, gate);
  } catch (const GateRefusal& refusal) {
    return refusal.id;
  }
  return {};
}

const Gate no_change{.tolerance = std::nullopt, .fails_on_change = true};

TEST(StudentsT, AgreesWithThePublishedTables) {
  EXPECT_NEAR(t_exceeded_with(0.05, 1), 6.314, 1e-3);
  EXPECT_NEAR(t_exceeded_with(0.025, 8), 2.306, 1e-3);
  EXPECT_NEAR(t_exceeded_with(0.0005, 30), 3.646, 1e-3);
  EXPECT_NEAR(t_exceeded_with(0.025, 1e6), 1.960, 2e-3);
  EXPECT_NEAR(t_tail(-1, 1), 0.75, 1e-9);
}

TEST(WelchsTest, GivesTheIntervalOfTheRatio) {
  const std::array before{std::exp(0.0), std::exp(0.1), std::exp(0.2)};
  const std::array after{std::exp(0.3), std::exp(0.4), std::exp(0.5)};
  const double margin = 2.1318 * std::sqrt(2 * 0.01 / 3);
  EXPECT_THAT(WelchTest(before, after).interval(0.05),
              testing::FieldsAre(DoubleNear(std::expm1(0.3 - margin), 1e-4),
                                 DoubleNear(std::expm1(0.3 + margin), 1e-4)));
}

TEST(Gate, TakesOneRunASideAtItsWordAndIgnoresSmallEvents) {
  EXPECT_EQ(verdict_on({100'000}, {105'000}), Verdict::pass);
  EXPECT_EQ(verdict_on({100'000}, {105'001}), Verdict::fail);
  EXPECT_EQ(verdict_on({100}, {10'000}), Verdict::pass);
  EXPECT_THAT(explanation_of(timed({5}, {5}, {})), ElementsAre(HasSubstr("noise is unknown")));
}

TEST(Gate, NeitherPassesNorFailsWhatNoiseHides) {
  EXPECT_EQ(verdict_on({100'000, 80'000, 101'000}, {100'000, 140'000, 102'000}),
            Verdict::inconclusive);
  EXPECT_EQ(verdict_on({100'000, 100'000}, {99'000, 130'000}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({100'000}, {99'000, 130'000, 120'000}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({100'000, 101'000, 99'000}, {120'000, 121'000, 119'000}), Verdict::fail);
  EXPECT_EQ(verdict_on({100'000, 101'000, 99'000}, {101'000, 102'000, 100'000}), Verdict::pass);
}

TEST(Gate, OneOddRunOfFiveDecidesNothing) {
  const std::vector<Ticks> usual{1000, 1010, 990, 1005, 995};
  EXPECT_EQ(timed(usual, {1345, 1350, 1340, 1360, 980}, Gate{0.1}).result.verdict, Verdict::fail);
  EXPECT_EQ(timed(usual, {1000, 1010, 990, 1005, 3000}, Gate{0.1}).result.verdict, Verdict::pass);
}

TEST(Gate, SaysHowManyRunsWouldDecide) {
  std::vector<Ticks> noisy{900, 1000, 1100};
  const Comparison few = timed(noisy, noisy, Gate{0.1});
  ASSERT_EQ(few.result.runs_to_decide, 8U);
  EXPECT_THAT(verdict_of_gate(few), ElementsAre(HasSubstr("Inconclusive"),
                                                "About 5 more runs on each side would decide."));
  noisy.insert(noisy.end(), {900, 1000, 1100, 900, 1100});
  EXPECT_EQ(timed(noisy, noisy, Gate{0.1}).result.verdict, Verdict::pass);
  EXPECT_EQ(timed({900, 1000, 1100}, {990, 1100, 1210}, Gate{0.1}).result.runs_to_decide,
            std::nullopt);
}

// Five runs a side of three events. Half of the noise's variance is the whole run's, and half each
// event's own. With heavy tails it is Student's, of three degrees.
std::array<double, 3> shares_of_verdicts(double noise, bool has_heavy_tails, double growth,
                                         double limit) {
  constexpr int trials = 250;
  std::mt19937_64 random{static_cast<std::uint64_t>(1000 * (noise + growth))};
  const auto draw = [&] {
    return noise / std::numbers::sqrt2 *
           (has_heavy_tails ? std::student_t_distribution{3.0}(random)
                            : std::normal_distribution{}(random));
  };
  std::vector runs(10, run_with([](MadeUpRank& own) {
                     for (const char* name : {"A", "B", "C"}) own.spend(name, {1});
                   }));
  const auto cell_of = [](double seconds) {
    return Cell::of_bins({{0, 1, {{metric::count, 1}, {metric::time, seconds}}}});
  };
  std::array<double, 3> shares{};
  for (int trial = 0; trial < trials; ++trial) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const double of_run = (i < 5 ? 1 : 1 + growth) * std::exp(draw());
      double sum = 0;
      for (auto& [event, cell] : runs[i].stages[0].events) {
        cell = cell_of(of_run * std::exp(draw()));
        sum += cell[metric::time].sum;
      }
      runs[i].total = runs[i].stages[0].total = cell_of(sum);
    }
    const Verdict verdict = judge(Gate{limit}, runs, 5, line_up(runs)).verdict;
    shares.at(static_cast<std::size_t>(verdict)) += 1.0 / trials;
  }
  return shares;
}

TEST(Gate, IsRarelyWrongOnSimulatedRunsAndDecidesWhenTheyAreQuiet) {
  constexpr double limit = 0.1;
  for (const bool has_heavy_tails : {false, true}) {
    for (const double noise : {0.02, 0.05, 0.1, 0.3}) {
      const auto equal = shares_of_verdicts(noise, has_heavy_tails, 0, limit);
      const auto slower = shares_of_verdicts(noise, has_heavy_tails, 2 * limit, limit);
      const std::string name =
          formatted("{}_{}", has_heavy_tails ? "heavy" : "normal", 100 * noise);
      RecordProperty(name,
                     formatted("equal {:.3f} {:.3f} {:.3f}; slower {:.3f} {:.3f} {:.3f}", equal[0],
                               equal[1], equal[2], slower[0], slower[1], slower[2]));
      EXPECT_LT(equal[2], 0.02) << name;
      EXPECT_LT(slower[0], 0.02) << name;
      EXPECT_TRUE(noise > 0.02 || (equal[1] + slower[1]) / 2 < 0.05) << name;
    }
  }
}

TEST(Gate, ExactFiguresCountEvenInSmallAndNewEvents) {
  const auto with = [](double flops, bool has_more) {
    return run_with([=](MadeUpRank& own) {
      own.spend("A", {.seconds = 0, .flops = flops});
      own.spend("Rest", {100});
      if (has_more) own.spend("New", {0});
    });
  };
  const std::vector runs{with(100, false), with(101, true)};
  EXPECT_EQ(failures(runs, Gate{0, {"time", "messages"}}), 0);
  EXPECT_EQ(failures(runs, Gate{0, {"flops"}}), 3);
  EXPECT_EQ(failures(runs, Gate{0, {"count"}}), 1);
}

TEST(Gate, HowOftenAProgramPollsIsNotExact) {
  for (const std::string name : {"MPI_Testall", "MPI_Iprobe", "MPI_Waitsome", "MPI_Wait"}) {
    const auto with = [&](int calls) {
      return run_with([&](MadeUpRank& own) {
        own.main().begin(own.event("Exchange"));
        own.spend(name, {.seconds = 1, .count = calls}, {{metric::mpi_calls, calls}});
        own.main().end(own.event("Exchange"));
      });
    };
    const std::vector runs{with(5), with(9)};
    EXPECT_EQ(failures(runs, Gate{0, {"count"}}), name == "MPI_Wait" ? 1 : 0);
    EXPECT_EQ(refusal_of(runs, {.metrics = {"count"}, .rows = {{}, {name}}}).empty(),
              name == "MPI_Wait");
    EXPECT_EQ(failures(runs, no_change), name == "MPI_Wait" ? 4 : 0);
  }
}

struct Solver {
  Profile run() const {
    Profile profile = run_with([this](MadeUpRank& own) {
      own.spend("Step", {10}, {{metric::mpi_calls, barriers}});
      if (checks) own.spend("Check", {0});
    });
    profile.metrics.push_back({"iterations", ""});
    profile.metrics[metric::peak_resident].known = true;
    profile.total.add({{metric::peak_resident, memory},
                       {static_cast<MetricId>(profile.metrics.size() - 1), iterations}});
    return profile;
  }

  double barriers = 0;
  double iterations = 30;
  double memory = 80e6;
  bool checks = true;
};

TEST(Gate, SeesABarrierACounterAndACheckThatIsGone) {
  const auto objection_to = [](const Solver& changed) {
    const GateResult result =
        compare(std::vector{Solver{}.run(), changed.run()}, 1, no_change).result;
    return result.verdict == Verdict::fail ? result.objections.front().metric : "";
  };
  EXPECT_EQ(objection_to({.barriers = 10}), "mpi_calls");
  EXPECT_EQ(objection_to({.iterations = 90}), "iterations");
  EXPECT_EQ(objection_to({.iterations = 29}), "iterations");
  EXPECT_EQ(objection_to({.checks = false}), "count");
  EXPECT_EQ(objection_to({.memory = 81e6}), "");
  EXPECT_EQ(failures({Solver{}.run(), Solver{.iterations = 90}.run()}, Gate{10, {"time"}, true}),
            1);
}

TEST(Gate, TakesAnyMetricByNameAndShowsOthersThatChanged) {
  const std::vector runs{Solver{}.run(), Solver{.iterations = 90, .memory = 400e6}.run()};
  for (const char* name : {"peak_resident", "peak_memory", "iterations"})
    EXPECT_EQ(failures(runs, Gate{0.1, {name}}), 1) << name;
  EXPECT_THAT(
      comparison_report(compare(runs, 1), runs, {.format = StudyFormat::markdown, .style = {}}),
      HasSubstr("| iterations | 30 | 90 | +200.0% |\n| peak\\_resident | 80 MB | 400 MB |"));
  EXPECT_THAT(
      [&] {
        failures(runs, Gate{0.1, {"iters"}});
      },
      testing::ThrowsMessage<std::invalid_argument>(HasSubstr("a counter ('iterations')")));
  EXPECT_THROW(failures(runs, Gate{std::nullopt, {"peak_resident"}, true}), std::invalid_argument);
}

TEST(Gate, AnExactMetricThatVariesIsNotShownToBeUnchanged) {
  const std::vector runs{Solver{}.run(), Solver{.iterations = 31}.run(), Solver{}.run()};
  EXPECT_EQ(compare(runs, 2, no_change).result.verdict, Verdict::inconclusive);
}

TEST(Gate, LooksOnlyAtChosenRowsHoweverSmall) {
  const auto verdict = [](RowChoice rows) {
    return timed({10}, {20}, {.tolerance = 0.1, .rows = std::move(rows)}, 10'000).result.verdict;
  };
  EXPECT_EQ(verdict({}), Verdict::pass);
  EXPECT_EQ(verdict({{}, {"a"}}), Verdict::fail);
  EXPECT_EQ(verdict({{"main"}, {"R*"}}), Verdict::pass);
  const std::vector runs(2, Solver{}.run());
  EXPECT_EQ(refusal_of(runs, {.rows = {{}, {"Step", "Stop"}}}), "no-such-row");
  EXPECT_EQ(refusal_of(runs, {.rows = {{"Solve"}, {}}}), "no-such-row");
}

TEST(Gate, RefusesAProfileThatLostRanksOrCalls) {
  const auto on = [](std::int32_t ranks) {
    return made_up_run(ranks, [](MadeUpRank& own, Rank) { own.spend("A", {10}); });
  };
  const Profile whole = on(4);
  Profile half = on(2);
  half.run.job_size = 4;
  Profile failing = whole;
  failing.misuses.push_back(Misuse::of_failed_calls(1, 0));
  EXPECT_EQ(refusal_of({whole, half}), "missing-ranks");
  EXPECT_EQ(refusal_of({half, whole}), "missing-ranks");
  EXPECT_EQ(refusal_of({whole, failing}), "failed-calls");
  EXPECT_EQ(failures({half, half}, Gate{0}), 0);
}

TEST(Gate, RefusesAFailedRunAndAMetricThatOneSideLacks) {
  std::vector runs(2, Solver{}.run());
  runs[0].metrics[metric::flops].known = false;
  EXPECT_EQ(refusal_of(runs, Gate{0, {"flops"}}), "missing-metric");
  runs[1].run.exit_status = 3;
  EXPECT_THAT(compare(runs, 1).warnings, ElementsAre("A run failed, with exit status 3."));
  EXPECT_EQ(refusal_of(runs), "failed");
}

TEST(Gate, RefusesDifferentProgramsButNotDifferentFolders) {
  std::vector runs(2, Solver{}.run());
  runs[1].run.program = "/branch/app";
  EXPECT_EQ(refusal_of(runs), "");
  runs[1].run.program = "pw.x";
  EXPECT_EQ(refusal_of(runs), "different-programs");
  EXPECT_EQ(refusal_of(runs, {.allows_different_programs = true}), "");
  runs[0].run.program = runs[1].run.program = "python3";
  runs[0].provenance.arguments = {"-u", "heat.py"};
  runs[1].provenance.arguments = {"-m", "mpi4py", "flow.py"};
  EXPECT_THAT(compare(runs, 1).warnings,
              ElementsAre("These are different programs, 'flow.py' and 'heat.py'."));
}

}  // namespace
}  // namespace flopwatch::impl
