#include "rig.hpp"

namespace flopwatch::impl {
namespace {

struct Switching : WithRig {
  // Whether a call is really recorded there, which must also be what the switches say.
  bool records(EventId id, StageId in) {
    const double before = of(id, in)[0];
    main().push_stage(in);
    run(id, 1);
    main().pop_stage();
    const bool recorded = of(id, in)[0] > before;
    EXPECT_EQ(sites.is_on(id, in), recorded);
    return recorded;
  }

  Sites& sites = logger.sites();
  const ClassId group = registry.classes.add({"Group"});
};

TEST_F(Switching, HonoursItsScope) {
  EXPECT_TRUE(records(a, s));
  sites.switch_event(a, s, false);
  sites.switch_event(b, all_stages, false);
  EXPECT_FALSE(records(a, s));
  EXPECT_TRUE(records(a, t));
  EXPECT_FALSE(records(b, s));
  EXPECT_FALSE(records(b, stage("Later")));
}

TEST_F(Switching, TheLatestWins) {
  const EventId member = event("Member", group);
  sites.switch_class(group, all_stages, false);
  sites.switch_event(member, s, true);
  EXPECT_TRUE(records(member, s));
  EXPECT_FALSE(records(member, t));
  sites.switch_class(group, s, false);
  EXPECT_FALSE(records(member, s));
  logger.switch_stage(s, true);
  EXPECT_TRUE(records(member, s));
  EXPECT_FALSE(records(member, t));
}

TEST_F(Switching, AClassCoversEventsThatJoinLater) {
  sites.switch_class(group, all_stages, false);
  EXPECT_FALSE(records(event("Later", group), s));
  EXPECT_TRUE(records(a, s));
}

TEST_F(Switching, RegisteringAgainChangesNothing) {
  sites.switch_event(a, all_stages, false);
  EXPECT_EQ(event("A", group), a);
  EXPECT_FALSE(records(a, s));
  EXPECT_EQ(registry.events[a].group, no_id);
}

TEST_F(Switching, ANewStageStartsWithMainStagesChoices) {
  sites.switch_event(a, main_stage, false);
  const StageId later = stage("Later");
  sites.switch_event(a, main_stage, true);
  EXPECT_FALSE(records(a, later));
  EXPECT_TRUE(records(a, s));
}

TEST_F(Switching, ANewStageIsOnEvenIfMainStageIsOff) {
  logger.switch_stage(main_stage, false);
  EXPECT_TRUE(records(a, stage("Later")));
}

TEST_F(Switching, TheBeginDecidesForItsEnd) {
  main().begin(a);
  sites.switch_event(a, all_stages, false);
  pass(1);
  EXPECT_EQ(main().end(a), FLOPWATCH_OK);
  main().begin(a);
  sites.switch_event(a, all_stages, true);
  pass(2);
  EXPECT_EQ(main().end(a), FLOPWATCH_OK);
  run(a, 4);
  EXPECT_THAT(of(a), ElementsAre(2, 5, 0));
  EXPECT_THAT(warnings, IsEmpty());
}

}  // namespace
}  // namespace flopwatch::impl
