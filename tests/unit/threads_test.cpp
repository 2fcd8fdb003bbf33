// The rules for threads. One thread plays them all here, so that the numbers are exact.
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

struct Threads : WithRig {
  Recorder& one = logger.admit_thread();
  Recorder& two = logger.admit_thread();
};

TEST_F(Threads, SideBySideTheBusiestGivesTheTime) {
  one.updated().begin(a);
  run(two, a, 2, 10);
  pass(1);
  one.updated().add_flops(20);
  one.updated().end(a);
  EXPECT_THAT(of(a), ElementsAre(2, 3, 30));
  EXPECT_EQ(summary->of_event(a, main_stage)[metric::thread_time], 5);
  EXPECT_EQ(summary->of_event(a, main_stage)[metric::threads], 2);
}

TEST_F(Threads, ACallMayEndOnAnotherThread) {
  main().begin(a);
  pass(2);
  EXPECT_EQ(one.updated().end(a), FLOPWATCH_UNMATCHED);
  pass(100);
  for (int i = 0; i < 5; ++i) run(a, 1, 10);
  EXPECT_THAT(of(a), ElementsAre(6, 7, 50));
}

TEST_F(Threads, AStrayEndDoesNotEndALaterCall) {
  one.updated().end(a);
  main().begin(a);
  pass(2);
  EXPECT_EQ(main().end(a), FLOPWATCH_OK);
  EXPECT_THAT(of(a), ElementsAre(1, 2, 0));
}

TEST_F(Threads, OneAfterAnotherTheirTimesAddUp) {
  for (int i = 0; i < 3; ++i) {
    Recorder& thread = logger.admit_thread();
    run(thread, a, 2, 10);
    logger.release_thread(thread);
  }
  EXPECT_THAT(of(a), ElementsAre(3, 6, 30));
  int slots = 0;
  logger.for_each_thread([&](const Recorder& /*thread*/) { ++slots; });
  EXPECT_EQ(slots, 4);
}

TEST_F(Threads, FollowTheMainThreadsStageUnlessTheyPush) {
  one.updated().add_flops(1);
  main().push_stage(s);
  run(one, a, 2, 2);
  two.updated().push_stage(t);
  run(two, a, 4, 4);
  two.updated().pop_stage();
  two.updated().add_flops(8);
  main().pop_stage();
  pass(16);
  EXPECT_THAT(of(a, s), ElementsAre(1, 2, 2));
  EXPECT_THAT(of(a, t), ElementsAre(1, 4, 4));
  EXPECT_THAT(of_stage(main_stage), ElementsAre(1, 16, 1));
  EXPECT_THAT(of_stage(s), ElementsAre(1, 6, 10));
  EXPECT_THAT(of_stage(t), ElementsAre(1, 4, 4));
  EXPECT_EQ(one.updated().pop_stage(), FLOPWATCH_UNMATCHED);
}

TEST_F(Threads, AnEventOfTheMainThreadAloneGetsTheOthersWork) {
  for (int call = 1; call <= 2; ++call) {
    main().begin(a);
    run(b, 1, 1);
    run(one, b, 1, 2);
    two.updated().add_flops(4);
    two.updated().enter_mpi();
    pass(1);
    two.updated().leave_mpi();
    EXPECT_THAT(of(a), ElementsAre(call, 3 * call, 7 * call)) << "while it is open";
    main().end(a);
    one.updated().add_flops(1000);
    EXPECT_THAT(of(a), ElementsAre(call, 3 * call, 7 * call));
    EXPECT_THAT(of(b), ElementsAre(2 * call, call, 3 * call));
  }
  EXPECT_EQ(summary->of_event(a, main_stage)[metric::mpi_time], 0);
}

TEST_F(Threads, ARowSaysHowMuchOfItsWorkOthersDid) {
  const CounterId cells = registry.counters.add({"Cells"});
  main().begin(a);
  main().add_flops(1);
  one.updated().begin(b);
  one.updated().add_flops(999);
  one.updated().add_to_counter(cells, 5);
  one.updated().end(b);
  main().end(a);
  const Values row = summary->of_event(a, main_stage);
  EXPECT_EQ(row[metric::flops], 1000);
  EXPECT_EQ(row[metric::other_threads_flops], 999);
  EXPECT_EQ(row[metric_of(cells)], 5);
  EXPECT_EQ(snapshot().stages[0].events.at(0)[metric::other_threads_flops].sum, 999);
  EXPECT_EQ(summary->of_event(b, main_stage)[metric::other_threads_flops], 0);
}

TEST_F(Threads, AnEventThatBeginsEarlierOrEndsLaterIsNotDoneForTheMainThreads) {
  const EventId outer = event("Outer");
  main().begin(outer);
  one.updated().begin(b);
  pass(1);
  main().begin(a);
  one.updated().add_flops(1);
  run(one, event("Inner"), 1, 2);
  one.updated().end(b);
  two.updated().begin(b);
  two.updated().add_flops(4);
  main().end(a);
  two.updated().end(b);
  main().end(outer);
  EXPECT_THAT(of(a), ElementsAre(1, 1, 0));
  EXPECT_THAT(of(outer), ElementsAre(1, 2, 7));
}

TEST_F(Threads, ACallOfMpiGetsNoWorkOfOthers) {
  main().begin(a);
  main().enter_mpi(b);
  one.updated().add_flops(1);
  two.updated().enter_mpi();
  two.updated().add(metric::sends, 1);
  two.updated().leave_mpi();
  main().leave_mpi();
  main().end(a);
  EXPECT_THAT(of(b), ElementsAre(1, 0, 0));
  EXPECT_THAT(of(a), ElementsAre(1, 0, 1));
  EXPECT_EQ(summary->of_event(b, main_stage)[metric::sends], 0);
  EXPECT_EQ(summary->of_event(a, main_stage)[metric::sends], 1);
}

TEST_F(Threads, AnEventThatAnotherJoinsLaterCountsNoWorkTwice) {
  main().begin(a);
  one.updated().add_flops(1);
  main().add_flops(2);
  main().end(a);
  run(one, a, 0, 4);
  EXPECT_THAT(of(a), ElementsAre(2, 0, 6));
}

TEST_F(Threads, AFollowersWaitInMpiIsNoPartOfTheStage) {
  one.updated().enter_mpi();
  pass(100);
  main().push_stage(s);
  one.updated().leave_mpi();
  EXPECT_EQ(summary->of_stage(s)[metric::mpi_time], 0);
}

TEST_F(Threads, AFinishedOneLeavesItsSlotClean) {
  one.updated().push_stage(s);
  one.updated().begin(a);
  pass(1);
  logger.release_thread(one);
  pass(2);
  Recorder& next = logger.admit_thread();
  EXPECT_EQ(&next, &one);
  run(next, a, 4);
  EXPECT_THAT(of(a, s), ElementsAre(1, 1, 0));
  EXPECT_THAT(of(a), ElementsAre(1, 4, 0));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'A' was open when its thread finished")));
}

TEST_F(Threads, AMainThreadThatNeverCallsStillHasItsTime) {
  run(one, a, 3, 10);
  EXPECT_THAT(of_stage(main_stage), ElementsAre(1, 3, 10));
}

TEST_F(Threads, ASnapshotSaysWhatEachHasOpen) {
  two.updated().begin(a);
  main().begin(b);
  pass(1);
  main().begin(a);
  pass(2);
  EXPECT_THAT(snapshot(5).open_events, ElementsAre(OpenEvent{5, 0, "Main Stage", "B", 3},
                                                   OpenEvent{5, 0, "Main Stage", "A", 2},
                                                   OpenEvent{5, 2, "Main Stage", "A", 3}));
}

}  // namespace
}  // namespace flopwatch::impl
