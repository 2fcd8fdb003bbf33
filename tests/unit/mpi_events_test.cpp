#include <cmath>

#include "handlers/tree.hpp"
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

// Ticks are nanoseconds here.
struct MpiEvents : testing::Test, Rig {
  MpiEvents() : Rig{{[] { return now.load(); }, "fake", 1e-9}} {
    logger.start(std::make_shared<Tree>(logger));
  }

  double figure(EventId id, MetricId metric) {
    main();
    return summary->of_event(id, main_stage)[metric];
  }
  double nanoseconds(EventId id) { return std::round(figure(id, metric::time) * 1e9); }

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

}  // namespace
}  // namespace flopwatch::impl
