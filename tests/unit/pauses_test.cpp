// What keeps time and work out of the summary: mutes, pauses and barriers.
#include "rig.hpp"

namespace flopwatch::impl {
namespace {

using Pauses = WithRig;

TEST_F(Pauses, MutesNestAndHoldForOneStage) {
  Sites& sites = logger.sites();
  sites.mute(a, main_stage, true);
  sites.mute(a, main_stage, true);
  sites.mute(a, main_stage, false);
  run(a, 1);
  main().push_stage(s);
  run(a, 2);
  main().pop_stage();
  EXPECT_TRUE(sites.mute(a, main_stage, false));
  EXPECT_FALSE(sites.mute(a, main_stage, false));
  run(a, 4);
  EXPECT_THAT(of(a), ElementsAre(1, 4, 0));
  EXPECT_THAT(of(a, s), ElementsAre(1, 2, 0));
}

TEST_F(Pauses, OpenEventsAndStagesStandStill) {
  main().push_stage(s);
  main().begin(a);
  run(b, 1, 1);
  logger.pause(true);
  logger.pause(true);
  logger.pause(false);
  run(b, 2, 2);
  main().add(metric::sends, 1);
  EXPECT_THAT(of(a, s), ElementsAre(1, 1, 1));
  logger.pause(false);
  run(b, 4, 4);
  main().end(a);
  EXPECT_THAT(of(a, s), ElementsAre(1, 5, 5));
  EXPECT_EQ(summary->of_event(a, s)[metric::sends], 0);
  EXPECT_THAT(of(b), ElementsAre(1, 2, 2));
  EXPECT_THAT(of_stage(s), ElementsAre(1, 5, 5));
  EXPECT_THAT(of_stage(main_stage), ElementsAre(1, 0, 0));
  EXPECT_THAT(of_stage(all_stages), ElementsAre(2, 7, 7));
  EXPECT_EQ(logger.pause(false), FLOPWATCH_UNMATCHED);
}

TEST_F(Pauses, MainStageGoesOnAndAFrozenEventMayRunAgainOrEnd) {
  main().begin(a);
  main().begin(b);
  pass(1);
  logger.pause(true);
  run(a, 2);
  pass(4);
  main().end(b);
  logger.pause(false);
  run(b, 8);
  main().end(a);
  EXPECT_THAT(of(a), ElementsAre(2, 11, 0));
  EXPECT_THAT(of(b), ElementsAre(2, 9, 0));
  EXPECT_THAT(of_stage(main_stage), ElementsAre(1, 15, 0));
}

TEST_F(Pauses, AStageMayBePoppedDuringOne) {
  main().push_stage(s);
  main().push_stage(t);
  pass(1);
  logger.pause(true);
  main().pop_stage();
  pass(2);
  logger.pause(false);
  run(a, 4);
  EXPECT_THAT(of_stage(t), ElementsAre(1, 1, 0));
  EXPECT_THAT(of_stage(s), ElementsAre(1, 4, 0));
}

TEST_F(Pauses, ABarrierComesBeforeTheOutermostBeginOfACollectiveEvent) {
  const Object shared{1, no_id, [](std::intptr_t seconds) { pass(seconds); }, 10, nullptr, {}};
  const auto call_twice_deep = [&](EventId id) {
    for (int i = 0; i < 2; ++i) main().begin(id, {&shared});
    pass(1);
    for (int i = 0; i < 2; ++i) main().end(id, {&shared});
  };
  call_twice_deep(a);
  logger.synchronise(true);
  logger.sites().set_collective(b, false);
  call_twice_deep(a);
  call_twice_deep(b);
  main().sync(a, shared);
  logger.sites().mute(a, main_stage, true);
  main().sync(a, shared);
  EXPECT_THAT(of(a), ElementsAre(2, 2, 0));
  EXPECT_EQ(summary->of_event(a, main_stage)[metric::sync_time], 20);
  EXPECT_THAT(of_stage(main_stage), ElementsAre(1, 23, 0));
}

}  // namespace
}  // namespace flopwatch::impl
