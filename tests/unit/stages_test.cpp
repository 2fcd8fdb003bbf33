#include "rig.hpp"

namespace flopwatch::impl {
namespace {

struct Stages : WithRig {
  void work(Ticks amount) {
    pass(amount);
    main().add_flops(static_cast<double>(amount));
  }
};

TEST_F(Stages, ExcludeTheStagesPushedInside) {
  work(1);
  main().push_stage(s);
  work(2);
  main().push_stage(t);
  work(4);
  main().push_stage(s);
  work(8);
  main().pop_stage();
  main().pop_stage();
  work(16);
  main().pop_stage();
  EXPECT_THAT(of_stage(main_stage), ElementsAre(1, 1, 1));
  EXPECT_THAT(of_stage(s), ElementsAre(2, 26, 26));
  EXPECT_THAT(of_stage(t), ElementsAre(1, 4, 4));
  EXPECT_THAT(of_stage(all_stages), ElementsAre(4, 31, 31));
}

TEST_F(Stages, AnEventStaysWithTheStageItBeganIn) {
  main().begin(a);
  work(1);
  main().push_stage(s);
  run(a, 2, 2);
  work(4);
  EXPECT_EQ(main().end(a), FLOPWATCH_OK);
  main().pop_stage();
  run(a, 8, 8);
  EXPECT_THAT(of(a), ElementsAre(2, 15, 15));
  EXPECT_THAT(of(a, s), ElementsAre(1, 2, 2));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Stages, MainStageCannotBePopped) {
  EXPECT_EQ(main().pop_stage(), FLOPWATCH_UNMATCHED);
  run(a, 1);
  EXPECT_THAT(of(a), ElementsAre(1, 1, 0));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("popped")));
}

TEST_F(Stages, ThePopOfARefusedPushTakesNoOtherStage) {
  main().push_stage(s);
  EXPECT_EQ(main().push_stage(no_id), FLOPWATCH_BAD_HANDLE);
  main().push_stage(t);
  main().pop_stage();
  EXPECT_EQ(main().pop_stage(), FLOPWATCH_OK);
  EXPECT_EQ(main().stage(), s);
  main().pop_stage();
  EXPECT_EQ(main().stage(), main_stage);
}

TEST_F(Stages, OneThatIsOffGathersNothingButTheRunKeepsIt) {
  logger.switch_stage(s, false);
  main().begin(a);
  main().push_stage(s);
  run(b, 1, 1);
  main().push_stage(t);
  run(b, 2, 2);
  main().pop_stage();
  main().pop_stage();
  main().end(a);
  EXPECT_THAT(of_stage(s), ElementsAre(1, 0, 0));
  EXPECT_THAT(of(b, s), ElementsAre(0, 0, 0));
  EXPECT_THAT(of(b, t), ElementsAre(1, 2, 2));
  EXPECT_THAT(of(a), ElementsAre(1, 3, 3));
  EXPECT_THAT(of_stage(all_stages), ElementsAre(3, 3, 3));
}

TEST_F(Stages, SwitchingTheCurrentOneTakesEffectAtOnce) {
  main().push_stage(s);
  work(1);
  logger.switch_stage(s, false);
  work(2);
  logger.switch_stage(s, true);
  work(4);
  EXPECT_THAT(of_stage(s), ElementsAre(1, 5, 5));
}

TEST_F(Stages, AreReplayedToAHandlerThatStartsLate) {
  main().push_stage(s);
  work(1);
  const auto later = std::make_shared<Summary>(logger);
  logger.start(later);
  work(2);
  main().pop_stage();
  work(4);
  EXPECT_THAT(brief(later->of_stage(s)), ElementsAre(1, 2, 2));
  EXPECT_THAT(brief(later->of_stage(main_stage)), ElementsAre(1, 4, 4));
  EXPECT_THAT(of_stage(s), ElementsAre(1, 3, 3));
}

TEST_F(Stages, PushesBeyondTheLimitStillPairWithTheirPops) {
  main().push_stage(t);
  for (std::size_t i = 0; i < Recorder::max_stage_depth; ++i) main().push_stage(s);
  for (std::size_t i = 0; i < Recorder::max_stage_depth; ++i) main().pop_stage();
  EXPECT_EQ(main().stage(), t);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("'S'")));
}

}  // namespace
}  // namespace flopwatch::impl
