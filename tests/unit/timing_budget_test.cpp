#include <cmath>
#include <cstdlib>
#include <functional>
#include <random>

#include "analysis/comparison.hpp"
#include "analysis/estimates.hpp"
#include "analysis/findings.hpp"
#include "features/io/file_timing.hpp"
#include "features/trace/trace.hpp"
#include "handlers/tree.hpp"
#include "reports/overview.hpp"
#include "rig.hpp"

namespace flopwatch::impl::timing_tests {
namespace {

using testing::DoubleNear;

constexpr Ticks microsecond = 1000;
constexpr Ticks millisecond = 1'000'000;
constexpr Ticks second = 1'000'000'000;

// Ticks are nanoseconds. Each reading of the clock takes time, and the coarse clock ticks as the
// timer thread would make it.
struct BudgetRig : Rig {
  static constexpr Ticks period = 4 * millisecond;
  static inline Ticks time = 0;
  static inline Ticks reading = 0;
  static inline std::uint64_t readings = 0;

  static TickSource costly_ticks(Ticks start, Ticks cost) {
    time = start;
    reading = cost;
    readings = 0;
    return {[] { return ++readings, time += reading; }, "fake", 1e-9};
  }

  // The recorder's seed is the time at its start.
  explicit BudgetRig(std::uint32_t seed = 1, Ticks clock_read = 200)
      : Rig{costly_ticks(1000 + seed, clock_read)}, random{seed} {
    logger.start(std::make_shared<Tree>(logger));
    logger.limit_timing({0.01, static_cast<double>(clock_read), 0, period});
  }

  void wait(Ticks ticks) {
    const Ticks end = time + ticks;
    for (; next_tick <= end; next_tick += std::uniform_int_distribution<Ticks>{
                                 period * 3 / 4, period * 5 / 4}(random)) {
      time = std::max(time, next_tick);
      const Ticks cost = std::exchange(reading, 0);  // another thread pays for this one
      if (logger.coarse_clock().is_running()) logger.tick();
      reading = cost;
    }
    time = std::max(time, end);
  }

  // Returns how long the program's own part took.
  Ticks call(EventId id, Ticks ticks, double flops = 0) {
    main().begin(id);
    wait(ticks);
    if (flops > 0) main().add_flops(flops);
    main().end(id);
    return ticks;
  }
  void repeat(EventId id, int calls, Ticks ticks) {
    for (int i = 0; i < calls; ++i) call(id, ticks);
  }
  // The next call will not be timed.
  void make_untimed(EventId id) {
    repeat(id, 30'000, 100);
    while (node_of(id).countdown.get() <= 0) call(id, 100);
  }
  const Node& node_of(EventId id) {
    const Site& site = *logger.sites().of(id, main_stage).front();
    return main().tree()[main().tree().first_of_row(site)];
  }

  double figure(EventId id, MetricId metric) { return summary->of_event(id, all_stages)[metric]; }
  double untimed(EventId id) { return figure(id, metric::count) - figure(id, metric::timed_calls); }

  std::mt19937_64 random;
  Ticks next_tick = period;
  const EventId tiny = event("Tiny");
  const EventId other = event("Other");
};

struct Timing : testing::Test, BudgetRig {};

TEST_F(Timing, FewCallsAreAllTimedHoweverTiny) {
  repeat(tiny, 10'000, 100);
  EXPECT_EQ(untimed(tiny), 0);
  EXPECT_EQ(figure(tiny, metric::time_error), 0);
  EXPECT_NEAR(figure(tiny, metric::time), 10'000 * 300e-9, 1e-9);
}

TEST_F(Timing, LongCallsAreAllTimedBesideTinyOnes) {
  for (int i = 0; i < 5000; ++i) {
    call(other, 100 * microsecond);
    repeat(tiny, 20, 100);
  }
  EXPECT_EQ(untimed(other), 0);
  EXPECT_GT(untimed(tiny), 75'000);
}

TEST_F(Timing, CountsAndFlopsStayExact) {
  for (int i = 0; i < 200'000; ++i) call(tiny, 100, 3);
  EXPECT_EQ(figure(tiny, metric::count), 200'000);
  EXPECT_EQ(figure(tiny, metric::flops), 600'000);
  EXPECT_GT(untimed(tiny), 180'000);
}

TEST_F(Timing, ReadingTheClockStaysWithinTheBudgetHoweverManyEventsShareIt) {
  std::vector<EventId> events;
  events.reserve(10);
  for (int i = 0; i < 10; ++i) events.push_back(event("E" + std::to_string(i)));
  for (int round = 0; round < 40'000; ++round) {
    for (const EventId id : events) call(id, 15 * microsecond);
  }
  EXPECT_LT(
      static_cast<double>(readings) * static_cast<double>(reading) / static_cast<double>(time),
      0.01);
}

TEST_F(Timing, TheCostOfTimingIsNotMultipliedUp) {
  repeat(tiny, 400'000, 100);
  const double timed = figure(tiny, metric::timed_calls);
  EXPECT_NEAR(figure(tiny, metric::time), 400'000 * 100e-9 + timed * 200e-9, 1e-4);
}

TEST_F(Timing, CallsThatHaveGrownAreAllTimedAgain) {
  make_untimed(tiny);
  repeat(tiny, 500, 200 * microsecond);
  const double before = untimed(tiny);
  repeat(tiny, 500, 200 * microsecond);
  EXPECT_EQ(untimed(tiny), before);
}

TEST_F(Timing, AnUntimedCallThatTakesLongIsReadFromTheCoarseClock) {
  for (const Ticks length : {50 * millisecond, 60 * second}) {
    make_untimed(tiny);
    const double before = figure(tiny, metric::time);
    call(tiny, length);
    EXPECT_NEAR(figure(tiny, metric::time) - before, 1e-9 * static_cast<double>(length), 5e-3);
  }
}

TEST_F(Timing, APauseBetweenCallsIsNoPartOfThem) {
  make_untimed(tiny);
  const double before = figure(tiny, metric::time);
  wait(second);
  call(tiny, 100);
  EXPECT_NEAR(figure(tiny, metric::time), before, 1e-4);
}

TEST_F(Timing, ASnapshotFromAnotherThreadShowsAnUntimedCallThatHangs) {
  make_untimed(tiny);
  const double before = figure(tiny, metric::time);
  main().begin(tiny);
  wait(10 * second);
  EXPECT_NEAR(figure(tiny, metric::time) - before, 10, 5e-3);
  const Profile profile = logger.snapshot(0);
  ASSERT_EQ(profile.open_events.size(), 1U);
  EXPECT_NEAR(profile.open_events[0].seconds, 10, 5e-3);
  EXPECT_FALSE(logger.coarse_clock().is_running());
}

TEST_F(Timing, AnUntimedCallMayOverlapOthersAndOutlastItsStage) {
  const StageId inner = stage("Inner");
  make_untimed(tiny);
  const double calls = figure(tiny, metric::count);
  main().begin(tiny);
  main().push_stage(inner);
  main().begin(other);
  main().end(tiny);
  main().pop_stage();
  wait(second);
  main().end(other);
  EXPECT_EQ(figure(tiny, metric::count), calls + 1);
  EXPECT_EQ(figure(tiny, metric::open), 0);
  EXPECT_LT(figure(tiny, metric::time), 0.01);
  EXPECT_NEAR(figure(other, metric::time), 1, 1e-5);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Timing, ATraceGetsEveryCallEvenIfItStartsInAnUntimedOne) {
  make_untimed(tiny);
  main().begin(tiny);
  int lines = 0;
  logger.start(std::make_shared<Trace>(logger, 0, [&](std::string_view, double) { ++lines; }));
  main().end(tiny);
  const double before = untimed(tiny);
  repeat(tiny, 20'000, 100);
  EXPECT_EQ(lines, 40'000);
  EXPECT_EQ(untimed(tiny), before);
  EXPECT_LT(figure(tiny, metric::time), 0.02);
}

TEST_F(Timing, AnotherThreadsWorkIsCreditedToAnUntimedCall) {
  Recorder& worker = logger.admit_thread();
  for (int i = 0; i < 50'000; ++i) {
    main().begin(tiny);
    worker.updated().add_flops(2);
    main().end(tiny);
    worker.updated().add_flops(1);
    wait(100);
  }
  EXPECT_GT(untimed(tiny), 0);
  EXPECT_EQ(figure(tiny, metric::flops), 100'000);
}

TEST_F(Timing, OnlyPollsAmongTheCallsOfMpiGoUntimed) {
  for (int i = 0; i < 50'000; ++i) {
    for (const bool is_poll : {true, false}) {
      main().enter_mpi(is_poll ? tiny : other, is_poll);
      wait(100);
      main().add(metric::received_bytes, 8);
      main().leave_mpi();
    }
  }
  EXPECT_GT(untimed(tiny), 30'000);
  EXPECT_EQ(untimed(other), 0);
  EXPECT_EQ(figure(tiny, metric::received_bytes), 400'000);
  EXPECT_EQ(figure(tiny, metric::mpi_calls), 50'000);
  EXPECT_EQ(figure(tiny, metric::mpi_time), figure(tiny, metric::time));
}

TEST(Budgets, OneCallInAHundredIsTimedOrOneInAThousandOfTheTiniest) {
  const TimingTerms terms{.share = 0.01, .clock_read = 10, .period = 4e6};
  EXPECT_EQ(terms.chance_for(1 / 400.0, 0.001, 1), 0.01);
  EXPECT_NEAR(terms.chance_for(1 / 100.0, 0.001, 1), 0.0032, 1e-6);
  EXPECT_EQ(terms.chance_for(1 / 10.0, 0.001, 1), 0.001);
  EXPECT_EQ(TimeEstimate::cutoff(0.001, terms), 40'000);
}

TEST(Budgets, TheTreeAddsUpAndAnExactParentKeepsItsTime) {
  for (std::uint32_t seed = 0; seed < 10; ++seed) {
    BudgetRig rig{seed};
    const EventId outer = rig.event("Outer");
    std::exponential_distribution<double> length{1e-3};
    rig.main().begin(outer);
    const Ticks start = BudgetRig::time;
    for (int i = 0; i < 50'000; ++i) {
      rig.main().begin(rig.other);
      rig.call(rig.tiny, static_cast<Ticks>(length(rig.random)));
      rig.main().end(rig.other);
    }
    rig.main().end(outer);
    const double exact = 1e-9 * static_cast<double>(BudgetRig::time - start);
    const Profile profile = rig.snapshot();
    ASSERT_EQ(profile.tree.size(), 4U);
    const auto seconds = [&](std::size_t node) {
      return profile.tree[node].cell[metric::time].sum;
    };
    EXPECT_NEAR(seconds(1), exact, 1e-9);
    EXPECT_LE(seconds(2), seconds(1));
    EXPECT_LE(seconds(3), seconds(2));
    EXPECT_EQ(profile.tree[1].cell[metric::time_error].sum, 0);
  }
}

// ---- Accuracy ----

struct Pattern {
  const char* name;
  std::function<double(int call, double uniform)> length;  // in readings of the clock
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name
void PrintTo(const Pattern& pattern, std::ostream* out) { *out << pattern.name; }

struct Accuracy : testing::TestWithParam<Pattern> {};

// The clock is slow here, so that a long run needs few calls. With FLOPWATCH_CLOCK_SPEED=180 it is
// as quick as a real one, and there are that many times the calls.
const int clock_speed = [] {
  const char* const wanted = std::getenv("FLOPWATCH_CLOCK_SPEED");
  return wanted != nullptr ? std::stoi(wanted) : 1;
}();

TEST_P(Accuracy, TheTrueTimeIsWithinAnErrorOfUnderFivePercent) {
  const Ticks clock_read = 2 * microsecond / clock_speed;
  constexpr int cases = 20;
  int within = 0;
  double worst = 0;
  for (std::uint32_t seed = 0; seed < cases; ++seed) {
    BudgetRig rig{seed, clock_read};
    const Ticks between = seed % 2 == 0 ? 0 : 50 * clock_read;
    std::uniform_real_distribution<double> uniform{1e-12, 1};
    Ticks ticks = 0;
    for (int call = 0; call < 150'000 * clock_speed; ++call) {
      const double length = GetParam().length(call, uniform(rig.random));
      ticks += rig.call(rig.tiny, static_cast<Ticks>(length * static_cast<double>(clock_read)));
      rig.wait(between);
    }
    ticks += static_cast<Ticks>(rig.figure(rig.tiny, metric::timed_calls)) * clock_read;
    const double truth = 1e-9 * static_cast<double>(ticks);
    const double error = rig.figure(rig.tiny, metric::time_error);
    within += std::abs(rig.figure(rig.tiny, metric::time) - truth) <= error ? 1 : 0;
    worst = std::max(worst, error / truth);
    EXPECT_GT(rig.untimed(rig.tiny), rig.figure(rig.tiny, metric::count) / 2);
  }
  EXPECT_GE(within, cases * 95 / 100);
  EXPECT_LT(worst, 0.05);
  RecordProperty("within", within);
  RecordProperty("worst_error", std::to_string(worst));
}

INSTANTIATE_TEST_SUITE_P(
    Timing, Accuracy,
    testing::Values(
        Pattern{"constant", [](int, double) { return 20; }},
        Pattern{"periodic", [](int call, double) { return call % 100 == 0 ? 400 : 20 + call % 4; }},
        Pattern{"drifting", [](int call, double) { return 2 + call / (3000 * clock_speed); }},
        Pattern{"heavy-tailed",
                [](int, double uniform) { return 20 * std::pow(uniform, -1 / 1.3); }},
        Pattern{"rare and long", [](int, double uniform) {
                  return uniform * clock_speed < 4e-4 ? 25'000 * clock_speed : 2;
                }}));

// ---- Files ----

TEST(FileTiming, ABusyFileIsTimedOnlySometimesAndItsRareLongCallsAreKept) {
  BudgetRig rig;
  io::FileTiming timing{rig.clock.source(), rig.logger.coarse_clock(),
                        rig.logger.settings()->timing};
  double truth = 0;
  double estimate = 0;
  for (int i = 1; i <= 400'000; ++i) {
    const Ticks length = i % 50'000 == 0 ? 100 * millisecond : 2 * microsecond;
    const io::FileTiming::Call call = timing.begin(3, 256);
    rig.wait(length);
    truth += static_cast<double>(length + (call.is_timed ? BudgetRig::reading : 0));
    estimate +=
        static_cast<double>(call.chance < 1 ? timing.end(call) : rig.clock.now() - call.start);
  }
  EXPECT_GT(timing.untimed_calls(), 300'000U);
  EXPECT_NEAR(estimate, truth, timing.error());
  EXPECT_LT(timing.error(), 0.05 * truth);
  EXPECT_EQ(timing.begin(3, 257).chance, 1);
}

// ---- Reports ----

Profile run_with_estimate(double seconds, double error) {
  Rig rig;
  rig.run(rig.event("Tiny"), static_cast<Ticks>(seconds));
  Rig::pass(200 - static_cast<Ticks>(seconds));
  Profile profile = rig.snapshot();
  profile.run.overhead_budget = 1;
  profile.run.seconds_per_untimed_pair = 0.01;
  profile.metrics[metric::timed_calls].known = profile.metrics[metric::time_error].known = true;
  profile.stages[0].events.at(0).add(
      {{metric::count, 999}, {metric::timed_calls, 100}, {metric::time_error, error}});
  return profile;
}

TEST(Estimates, TheGateAllowsForTheirErrorButNotForTheBiasThatBothSidesShare) {
  const auto verdict = [](double seconds, double error, double bias = 0) {
    std::array runs{run_with_estimate(100, bias + 0.75 * error),
                    run_with_estimate(seconds, bias + error)};
    for (Profile& run : runs) run.run.seconds_per_clock_read = bias / 900;
    return compare(runs, 1, Gate{0.1}).result.verdict;
  };
  EXPECT_EQ(verdict(120, 7.9), Verdict::fail);
  EXPECT_EQ(verdict(120, 8.1), Verdict::inconclusive);
  EXPECT_EQ(verdict(109, 8.1), Verdict::pass);
  EXPECT_EQ(verdict(120, 7.9, 50), Verdict::fail);
}

TEST(Estimates, TheOverviewMarksThemAndNamesTheEventWhoseCountingExceedsTheBudget) {
  Profile profile = run_with_estimate(100, 4);
  const std::string text = overview_report(profile, {.width = 200});
  EXPECT_THAT(text, HasSubstr("~100 s"));
  EXPECT_THAT(text, HasSubstr("The error is 4 s for 'Tiny'."));
  EXPECT_THAT(text, HasSubstr("Counting calls alone took about 4% of the run, which is more than "
                              "the 1% of -log_overhead. Most of that went to 'Tiny'."));
  EXPECT_THAT(findings_of(profile), testing::Contains(testing::AllOf(
                                        testing::Field(&Finding::id, "tiny-events"),
                                        testing::Field(&Finding::seconds, DoubleNear(9, 1e-9)))));
  profile.run.overhead_budget = 5;
  EXPECT_THAT(notes_on_budget(profile), IsEmpty());
}

}  // namespace
}  // namespace flopwatch::impl::timing_tests
