#include <cmath>

#include "features/trace/trace.hpp"
#include "handlers/tree.hpp"
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

// Ticks are nanoseconds here. A poll takes 30 of them, and the program 10 before it.
struct MpiEvents : testing::Test, Rig {
  MpiEvents() : Rig{{[] { return now.load(); }, "fake", 1e-9}} {
    logger.start(std::make_shared<Tree>(logger));
  }

  // As the runtime does it.
  void poll(std::uint64_t times, Ticks length = 30, double bytes = 0) {
    Recorder& thread = logger.main_thread();
    for (; times > 0; --times) {
      pass(10);
      if (!thread.enter_batched_poll(test)) main().enter_mpi(test, true);
      pass(length);
      if (bytes > 0) main().add(metric::received_bytes, bytes);
      if (!thread.leave_batched_poll()) main().leave_mpi();
    }
  }

  double figure(EventId id, MetricId metric) {
    main();
    return summary->of_event(id, main_stage)[metric];
  }
  double nanoseconds(EventId id) { return std::round(figure(id, metric::time) * 1e9); }
  std::uint64_t batched() { return main().batched_polls(); }

  static constexpr std::uint64_t warm_up = 2;
  const EventId test = event("MPI_Test");
  const EventId outer = event("Outer");
};

TEST_F(MpiEvents, ACallFromInsideAnotherIsNoEvent) {
  main().enter_mpi(outer);
  EXPECT_NE(main().enter_mpi(test), FLOPWATCH_OK);
  pass(5);
  main().leave_mpi();
  EXPECT_EQ(nanoseconds(outer), 5);
  EXPECT_EQ(figure(outer, metric::mpi_time), figure(outer, metric::time));
  EXPECT_EQ(figure(test, metric::count), 0);
}

TEST_F(MpiEvents, ACallbackMayLeaveItsOwnEventOpen) {
  main().enter_mpi(test);
  main().begin(outer);
  pass(5);
  main().leave_mpi();
  pass(2);
  main().end(outer);
  EXPECT_EQ(nanoseconds(test), 5);
  EXPECT_EQ(nanoseconds(outer), 7);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(MpiEvents, BatchesKeepTheCountsAndTheTimeOfEvenPolls) {
  poll(warm_up);
  EXPECT_EQ(batched(), 0U);
  main().begin(outer);
  poll(4000);
  main().end(outer);
  EXPECT_EQ(batched(), 4000U - 4 * 2);
  EXPECT_EQ(figure(test, metric::count), warm_up + 4000);
  // The three full batches end at the next poll, and so each gets 7 of one more gap.
  EXPECT_EQ(nanoseconds(test), 30 * (warm_up + 4000) + 21);
  EXPECT_EQ(figure(outer, metric::mpi_calls), 4000);
  EXPECT_EQ(snapshot().tree.back().cell[metric::count].sum, 4000);
}

TEST_F(MpiEvents, AMessageThatArrivesInABatchIsThePolls) {
  poll(warm_up + 10);
  poll(1, 30, 8);
  EXPECT_EQ(batched(), 11U);
  EXPECT_EQ(figure(test, metric::received_bytes), 8);
  EXPECT_EQ(figure(test, metric::count), warm_up + 11);
}

TEST_F(MpiEvents, TimeThatCannotBePlacedIsThePrograms) {
  poll(warm_up + 10);
  pass(1'000'000);
  EXPECT_EQ(nanoseconds(test), 30 * (warm_up + 10));
}

TEST_F(MpiEvents, SlowPollsAreEachTimed) {
  poll(warm_up + 10, 3000);
  EXPECT_EQ(batched(), 0U);
}

TEST_F(MpiEvents, ATraceGetsEveryPoll) {
  logger.start(std::make_shared<Trace>(logger, 0, [](std::string_view, double) {}));
  poll(warm_up + 10);
  EXPECT_EQ(batched(), 0U);
}

}  // namespace
}  // namespace flopwatch::impl
