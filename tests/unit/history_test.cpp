// Change points, and the history that is made of them.
#include <random>

#include "made_up_runs.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

using Level = std::function<double(std::size_t run)>;

std::vector<double> noisy(std::size_t runs, std::uint64_t seed, const Level& level) {
  std::mt19937_64 random{seed};
  std::vector<double> values(runs);
  for (std::size_t i = 0; i < runs; ++i)
    values[i] = level(i) * (1 + std::normal_distribution{0.0, 0.02}(random));
  return values;
}

// At the risk that each of four rows gets.
std::vector<Segment> segments_in(const std::vector<double>& values) {
  return segments_of(values, 0.005).segments;
}

struct ChangePoints : testing::TestWithParam<std::size_t> {};

TEST_P(ChangePoints, FindAStepOfFivePercentToWithinOneRunAndNothingWithoutOne) {
  constexpr int series = 1000;
  const std::size_t runs = GetParam();
  int found = 0;
  int quiet = 0;
  for (std::uint64_t seed = 0; seed < series; ++seed) {
    const std::size_t step = runs / 3 + seed % (runs / 3);
    const auto stepped =
        segments_in(noisy(runs, seed, [=](std::size_t i) { return i < step ? 1 : 1.05; }));
    found += std::ranges::any_of(stepped,
                                 [=](const Segment& each) {
                                   return each.follows_step && each.first + 1 - step <= 2;
                                 })
                 ? 1
                 : 0;
    const auto level = segments_in(noisy(runs, seed, [](std::size_t) { return 1; }));
    quiet += level.size() == 1 && !level[0].drifts ? 1 : 0;
  }
  RecordProperty("found", found);
  RecordProperty("quiet", quiet);
  // Even with both levels known, the noise leaves little more than 95% within one run.
  EXPECT_GE(found, series * (runs < 60 ? 94 : 95) / 100);
  EXPECT_GE(quiet, series * 95 / 100);
}

INSTANTIATE_TEST_SUITE_P(History, ChangePoints, testing::Values(40, 60, 100));

TEST(Segments, ARegressionThatWasMendedIsTwoSteps) {
  const auto segments =
      segments_in(noisy(300, 1, [](std::size_t i) { return i >= 140 && i < 150 ? 1.2 : 1; }));
  ASSERT_EQ(segments.size(), 3U);
  EXPECT_EQ(segments[1].first, 140U);
  EXPECT_EQ(segments[2].first, 150U);
  EXPECT_NEAR(segments[1].start, 1.2, 0.02);
}

TEST(Segments, ASlowDriftIsNoStaircase) {
  int drifts = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto segments = segments_in(
        noisy(100, seed, [](std::size_t i) { return 1 + 0.002 * static_cast<double>(i); }));
    drifts += segments.size() == 1 && segments[0].drifts &&
                      std::abs(segments[0].end / segments[0].start - 1.2) < 0.03
                  ? 1
                  : 0;
  }
  EXPECT_GE(drifts, 95);
}

TEST(Segments, OddRunsAreNoChangeThoughTheLatestIsPointedOut) {
  std::vector<double> values =
      noisy(50, 2, [](std::size_t i) { return i % 12 == 0 || i == 25 ? 2 : 1; });
  values.resize(49);
  const Segmentation found = segments_of(values, 0.005);
  EXPECT_EQ(found.segments.size(), 1U);
  EXPECT_TRUE(found.last_stands_out);
  values.pop_back();
  EXPECT_FALSE(segments_of(values, 0.005).last_stands_out);
}

TEST(Segments, TwoKindsOfMachineAreNoChange) {
  int quiet = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    std::mt19937_64 random{seed};
    quiet +=
        segments_in(noisy(60, seed + 1, [&](std::size_t) { return random() % 5 == 0 ? 1.3 : 1; }))
                    .size() == 1
            ? 1
            : 0;
  }
  EXPECT_GE(quiet, 180);
}

Profile run_of_day(int day, Ticks solve, int calls = 1) {
  Profile profile = made_up_run(1, [=](MadeUpRank& own, Rank) {
    own.spend("Solve", {.seconds = solve, .count = calls});
    own.spend("Small", {1});
  });
  profile.run.date = formatted("Mon Mar {:2} 10:00:00 2026", day);
  profile.metadata = {{"commit", formatted("c{}", day)}, {"mesh", "fine"}};
  return profile;
}

// They are given in reverse.
History history_of(HistoryChoices choices, const std::function<Profile(int day)>& run) {
  HistoryBuilder builder{std::move(choices)};
  for (int day = 12; day >= 1; --day) builder.add(formatted("{}.json", day), run(day));
  return std::move(builder).finish();
}

TEST(Histories, AreInOrderOfDateAndSayWhatElseChangedWithAStep) {
  const History history = history_of({}, [](int day) {
    Profile run = run_of_day(day, (day < 7 ? 1000 : 1500) + day % 3);
    run.run.options = {{"-pc_type", day < 7 ? "gamg" : "ilu", ""}};
    return run;
  });
  const auto report = [&](StudyFormat format) {
    return history_report(history, {format, 20, {.width = 200}});
  };
  EXPECT_THAT(report(StudyFormat::text), HasSubstr("A change came with '7.json' (commit=c7). That "
                                                   "run also changed -pc_type from gamg to ilu."));
  ASSERT_EQ(history.steps.size(), 3U);
  EXPECT_EQ(history.courses[history.steps[2].course].event, "Solve");
  EXPECT_NEAR(history.steps[2].after, 1501, 0.01);
  EXPECT_THAT(report(StudyFormat::csv),
              HasSubstr("1.json,2026-03-01T10:00:00,commit=c1,Main Stage,Solve,time,1001\n2.json"));
}

TEST(Histories, GoByTheMomentOfTheStartInAnyZone) {
  const History history = history_of({}, [](int day) {
    Profile run = run_of_day(day, 10);
    run.provenance.started = formatted("2026-03-01T12:00:00+{:02}:00", day);
    return run;
  });
  EXPECT_EQ(history.runs.front().path, "12.json");
}

TEST(Histories, AnExactMetricChangesAtOnce) {
  const History history = history_of({.metrics = {"count"}, .rows = {{}, {"Solve"}}}, [](int day) {
    return run_of_day(day, 10, day == 12 ? 101 : 100);
  });
  ASSERT_EQ(history.steps.size(), 1U);
  EXPECT_THAT(history.steps[0], testing::FieldsAre(0, 11, 11, 100, 101, 11, 11));
}

TEST(Histories, FollowTheCountsOfSmallEventsButNotOfPolls) {
  const History history = history_of({.metrics = {"count"}}, [](int day) {
    return made_up_run(1, [=](MadeUpRank& own, Rank) {
      own.spend("MPI_Test", {.seconds = 100, .count = day > 6 ? 50 : 5});
      if (day > 6) own.spend("Check", {0});
    });
  });
  ASSERT_EQ(history.steps.size(), 1U);
  EXPECT_EQ(history.courses[history.steps[0].course].event, "Check");
}

TEST(Histories, ACounterThatAppearsRisesFromNothing) {
  const History history = history_of({.metrics = {"restarts"}}, [](int day) {
    Profile run = made_up_run(1, [=](MadeUpRank& own, Rank) {
      if (day > 6) own.main().add_to_counter(own.registry.counters.add({"restarts"}), 3);
      own.spend("Solve", {100});
    });
    run.provenance.started = formatted("2026-03-{:02}T12:00:00+00:00", day);
    return run;
  });
  ASSERT_THAT(history.steps, Not(IsEmpty()));
  EXPECT_THAT(history.steps[0], testing::FieldsAre(0, 6, 6, 0, 3, 6, 6));
}

TEST(Histories, LeaveOutRunsThatLackRanks) {
  const History history = history_of({}, [](int day) {
    Profile run = run_of_day(day, 1000);
    if (day == 3) run.run.job_size = run.ranks() + 1;
    return run;
  });
  EXPECT_THAT(history.warnings, ElementsAre(HasSubstr("lack a part are left out: '3.json'")));
}

TEST(Histories, LeaveOutRunsThatFailed) {
  const History history = history_of({}, [](int day) {
    Profile run = run_of_day(day, day > 8 ? 1 : 1000);
    run.run.exit_status = day > 8 ? 1 : 0;
    return run;
  });
  EXPECT_EQ(history.runs.size(), 8U);
  EXPECT_THAT(history.steps, IsEmpty());
  EXPECT_THAT(history.warnings,
              ElementsAre(HasSubstr("left out: '12.json', '11.json' and 2 more")));
}

}  // namespace
}  // namespace flopwatch::impl
