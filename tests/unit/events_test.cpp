#include <limits>

#include "rig.hpp"

namespace flopwatch::impl {
namespace {

using Events = WithRig;

TEST_F(Events, IncludeWhatHappensInside) {
  main().begin(a);
  pass(1);
  run(b, 2, 10);
  run(b, 4, 20);
  main().add_flops(5);
  main().end(a);
  EXPECT_THAT(of(a), ElementsAre(1, 7, 35));
  EXPECT_THAT(of(b), ElementsAre(2, 6, 30));
}

TEST_F(Events, RecursionIsCountedOnce) {
  main().begin(a);
  pass(1);
  run(a, 2, 10);
  run(b, 4, 20);
  main().end(a);
  EXPECT_THAT(of(a), ElementsAre(1, 7, 30));
  EXPECT_THAT(of(b), ElementsAre(1, 4, 20));
}

TEST_F(Events, OverlapIsLegalAndAStrayEndIsForgiven) {
  const EventId c = event("C");
  main().begin(a);
  pass(1);
  main().add(metric::sends, 1);
  main().begin(b);
  pass(2);
  main().add(metric::sends, 2);
  EXPECT_EQ(main().end(a), FLOPWATCH_OK);
  pass(4);
  main().add(metric::sends, 4);
  EXPECT_EQ(main().end(b), FLOPWATCH_OK);
  EXPECT_EQ(main().end(c), FLOPWATCH_UNMATCHED);
  EXPECT_EQ(main().end(c), FLOPWATCH_UNMATCHED);
  run(c, 8);

  EXPECT_THAT(of(a), ElementsAre(1, 3, 0));
  EXPECT_THAT(of(b), ElementsAre(1, 6, 0));
  EXPECT_THAT(of(c), ElementsAre(1, 8, 0));
  EXPECT_EQ(summary->of_event(a, main_stage)[metric::sends], 3);
  EXPECT_EQ(summary->of_event(b, main_stage)[metric::sends], 6);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'C'")));
  EXPECT_EQ(snapshot().misuses.at(0).times, 2);
}

TEST_F(Events, AnOpenOneShowsItsRunningPartAndEndsNormally) {
  run(a, 1, 1);
  main().begin(a);
  pass(2);
  main().add_flops(2);
  main().add(metric::sends, 5);

  const Profile first = snapshot();
  EXPECT_THAT(of(a), ElementsAre(2, 3, 3));
  EXPECT_EQ(first.stages[0].events.at(0)[metric::sends].sum, 5);
  EXPECT_EQ(first.stages[0].events.at(0)[metric::open].sum, 1);
  EXPECT_THAT(first.open_events, ElementsAre(OpenEvent{0, 0, "Main Stage", "A", 2}));
  EXPECT_EQ(snapshot(), first);

  pass(4);
  main().end(a);
  EXPECT_THAT(of(a), ElementsAre(2, 7, 3));
  EXPECT_THAT(snapshot().open_events, IsEmpty());
}

TEST_F(Events, BadHandlesAreRefused) {
  for (const EventId bad : {-1, -7, 2, 1 << 30, std::numeric_limits<EventId>::min()}) {
    EXPECT_EQ(main().begin(bad), FLOPWATCH_BAD_HANDLE);
    EXPECT_EQ(main().end(bad), FLOPWATCH_BAD_HANDLE);
    EXPECT_EQ(main().add_to_counter(bad, 1), FLOPWATCH_BAD_HANDLE);
  }
  EXPECT_EQ(main().push_stage(99), FLOPWATCH_BAD_HANDLE);
  EXPECT_EQ(warnings.size(), 7);
  EXPECT_THAT(snapshot().stages[0].events, IsEmpty());
}

TEST_F(Events, WorkThatCannotBeTrueIsRefused) {
  using Limits = std::numeric_limits<double>;
  main().begin(a);
  for (const double bad : {-1.0, Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    EXPECT_EQ(main().add_flops(bad), FLOPWATCH_BAD_ARGUMENT);
  }
  EXPECT_EQ(main().add_flops(-0.0), FLOPWATCH_OK);
  main().end(a);
  EXPECT_THAT(of(a), ElementsAre(1, 0, 0));
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("negative amount in event 'A'"), HasSubstr("finite")));
}

TEST_F(Events, CountersMayBeRegisteredWhileEventsAreOpen) {
  main().begin(a);
  for (int i = 0; i < 300; ++i) {
    const CounterId counter = registry.counters.add({"counter " + std::to_string(i)});
    main().begin(b);
    main().add_to_counter(counter, i);
    main().end(b);
    main().add_to_counter(counter, 1000);
  }
  main().end(a);
  for (const CounterId i : {0, 1, 150, 299}) {
    EXPECT_EQ(summary->of_event(a, main_stage)[metric_of(i)], 1000 + i);
    EXPECT_EQ(summary->of_event(b, main_stage)[metric_of(i)], i);
  }
}

TEST_F(Events, DepthBeyondTheLimitKeepsTheNumbersTrue) {
  constexpr int depth = 3 * CallTree::max_depth;
  for (int i = 0; i < depth; ++i) main().begin(a);
  run(b, 2, 10);
  run(b, 2, 10);
  for (int i = 0; i < depth; ++i) {
    pass(1);
    ASSERT_EQ(main().end(a), FLOPWATCH_OK);
  }
  EXPECT_THAT(of(a), ElementsAre(1, 4 + depth, 20));
  EXPECT_THAT(of(b), ElementsAre(2, 4, 20));
  EXPECT_EQ(main().end(a), FLOPWATCH_UNMATCHED);
}

TEST_F(Events, PathsBeyondTheLimitKeepTheNumbersTrue) {
  const auto recurse = [&](const auto& self, int depth) -> void {
    for (const EventId id : {a, b}) {
      main().begin(id);
      main().add_flops(1);
      if (depth > 1) self(self, depth - 1);
      main().end(id);
    }
  };
  constexpr int depth = 15;
  recurse(recurse, depth);
  EXPECT_LE(main().tree().size(), 2 * CallTree::max_nodes_of_site + 4);
  for (std::uint32_t i = 0; i < CallTree::max_depth; ++i) main().begin(event("Deep"));
  main().push_stage(s);
  main().enter_mpi(a);
  pass(2);
  main().leave_mpi();
  main().pop_stage();
  pass(4);
  // All calls but those of the one path that has only B.
  EXPECT_THAT(of(a), ElementsAre(depth, 0, (2 << depth) - 2 - depth));
  EXPECT_THAT(of(a, s), ElementsAre(1, 2, 0));
  EXPECT_THAT(of_stage(s), ElementsAre(1, 2, 0));
  EXPECT_THAT(of_stage(main_stage), ElementsAre(1, 4, (2 << depth) - 2));
  EXPECT_EQ(summary->of_stage(s)[metric::mpi_time], 2);
  EXPECT_EQ(summary->of_event(a, s)[metric::mpi_time], 2);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Events, PastTheLimitsAChangeOfSettingsAddsNoTimeAndOtherThreadsStillCount) {
  const EventId deep = event("Deep");
  Recorder& other = logger.admit_thread();
  for (std::uint32_t i = 0; i < CallTree::max_depth; ++i) main().begin(deep);
  pass(100);
  main().begin(a);
  main().begin(b);
  logger.show_stage(s, false);
  other.updated().add_flops(1);
  pass(1);
  main().end(a);
  run(other, event("Kernel"), 2, 10);
  main().end(b);
  other.updated().add_flops(100);
  EXPECT_THAT(of(a), ElementsAre(1, 1, 1));
  EXPECT_THAT(of(b), ElementsAre(1, 3, 11));
  EXPECT_THAT(of(deep), ElementsAre(1, 103, 111));
}

TEST_F(Events, ACallThatIsSentToOneHandlerIsHiddenFromTheOthers) {
  const auto own = std::make_shared<Summary>(logger);
  main().send_begin(a, {}, own);
  run(b, 2, 10);
  main().send_end(a, {}, own);
  EXPECT_THAT(brief(own->of_event(a, main_stage)), ElementsAre(1, 2, 10));
  EXPECT_THAT(brief(own->of_event(b, main_stage)), ElementsAre(0, 0, 0));
  EXPECT_THAT(of(a), ElementsAre(0, 0, 0));
  EXPECT_THAT(of(b), ElementsAre(1, 2, 10));
}

TEST_F(Events, MpiCalledFromInsideMpiIsTimedOnce) {
  main().begin(a);
  main().enter_mpi();
  pass(1);
  EXPECT_NE(main().enter_mpi(), FLOPWATCH_OK);
  pass(2);
  main().leave_mpi();
  pass(4);
  main().end(a);
  EXPECT_EQ(summary->of_event(a, main_stage)[metric::mpi_time], 3);
}

TEST_F(Events, AClockThatRunsBackwardsGivesNoNegativeTime) {
  run(a, -5);
  EXPECT_THAT(of(a), ElementsAre(1, 0, 0));
}

TEST_F(Events, AnEndGoesToTheHandlersThatSawItsBegin) {
  main().begin(a);
  pass(1);
  const auto later = std::make_shared<Summary>(logger);
  logger.start(later);
  main().begin(b);
  pass(2);
  logger.stop(summary);
  EXPECT_EQ(main().end(b), FLOPWATCH_OK);
  EXPECT_EQ(main().end(a), FLOPWATCH_OK);
  run(a, 4);

  EXPECT_THAT(of(a), ElementsAre(1, 3, 0));
  EXPECT_THAT(of(b), ElementsAre(1, 2, 0));
  EXPECT_THAT(brief(later->of_event(a, main_stage)), ElementsAre(1, 4, 0));
  EXPECT_THAT(brief(later->of_event(b, main_stage)), ElementsAre(1, 2, 0));
}

TEST_F(Events, WarningsAreBoundedButAllMisuseIsCounted) {
  for (int i = 0; i < 2000; ++i) main().end(event("stray " + std::to_string(i)));
  EXPECT_EQ(warnings.size(), MisuseLog::max_warnings + 1);
  std::int64_t times = 0;
  for (const Misuse& misuse : snapshot().misuses) times += misuse.times;
  EXPECT_EQ(times, 2000);
}

TEST(Names, StopAtTheirLimit) {
  std::mutex mutex;
  Names names{"event", 2, mutex};
  EXPECT_EQ(names.add({"a"}), 0);
  EXPECT_EQ(names.add({"A"}), 1);
  EXPECT_EQ(names.add({"b"}), no_id);
  EXPECT_EQ(names.add({"a"}), 0);
}

}  // namespace
}  // namespace flopwatch::impl
