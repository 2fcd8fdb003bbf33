#include <cerrno>
#include <cfenv>
#include <string>

#include "fresh_log.hpp"

namespace {

using flopwatch::Class;
using flopwatch::Counter;
using flopwatch::Event;
using flopwatch::Scope;
using flopwatch::Stage;
using testing::HasSubstr;
using Api = FreshLog;

const Event event{"Event"};
const Stage stage{"Stage"};

std::string view() {
  testing::internal::CaptureStdout();
  flopwatch::view();
  return testing::internal::GetCapturedStdout();
}

TEST_F(Api, NamesAreCopiedAndFoundAgain) {
  const Event copied{std::string{"Copied"}};
  EXPECT_STREQ(copied.name(), "Copied");
  EXPECT_EQ(Event{"Copied"}, copied);
  EXPECT_EQ(Event::find("Copied"), copied);
  EXPECT_FALSE(Event::find("copied"));
  EXPECT_FALSE(Stage::find("Copied"));
  EXPECT_EQ(Stage{"Main Stage"}, flopwatch::main_stage);
  const Class group{"Class"};
  EXPECT_EQ(Class::find("Class"), group);
  EXPECT_STREQ(Counter("Cells", "cells").name(), "Cells");
  EXPECT_EQ(Event{}.name(), nullptr);
  EXPECT_TRUE(Event{std::string(4096, 'x')});
}

TEST_F(Api, BadArgumentsGiveAStatusAndAppearInTheReport) {
  flopwatch::Figures figures;
  EXPECT_FALSE(Event{nullptr});
  EXPECT_FALSE(Stage{std::string(100'000, 'x')});
  EXPECT_TRUE(Event("Classless", Class::from_id(999)));
  EXPECT_EQ(Event("Event", Class{"Too late"}), event);
  EXPECT_EQ(flopwatch_event_set_active(event.id(), 999, 0), FLOPWATCH_BAD_HANDLE);
  EXPECT_EQ(flopwatch_stage_set_active(FLOPWATCH_ALL_STAGES, 0), FLOPWATCH_BAD_HANDLE);
  EXPECT_EQ(flopwatch_class_set_active(-1, 0, 0), FLOPWATCH_BAD_HANDLE);
  EXPECT_EQ(flopwatch_event_figures(1 << 30, 0, &figures), FLOPWATCH_BAD_HANDLE);
  EXPECT_EQ(figures.count, 0);
  EXPECT_EQ(flopwatch_stage_figures(0, nullptr), FLOPWATCH_BAD_ARGUMENT);
  EXPECT_EQ(flopwatch::set_metadata("key", nullptr), FLOPWATCH_BAD_ARGUMENT);
  EXPECT_EQ(flopwatch::set_options("-log_nonsense"), FLOPWATCH_BAD_ARGUMENT);

  const std::string report = view();
  EXPECT_THAT(report, HasSubstr("a new event has NULL for a name"));
  EXPECT_THAT(report, HasSubstr("registered again, in class 'Too late'"));
  EXPECT_THAT(report, HasSubstr("a new stage has a name of over 16384 bytes"));
  EXPECT_THAT(report, HasSubstr("flopwatch_event_set_active was given an unregistered handle"));
}

TEST_F(Api, FiguresAreForOneStageOrAll) {
  const Counter cells{"Cells"};
  const auto work = [&](double amount) {
    const Scope timed{event};
    flopwatch::add_flops(amount);
    cells.add(10 * amount);
  };
  work(1);
  const Scope in{stage};
  work(2);
  EXPECT_EQ(Stage::current(), stage);
  EXPECT_EQ(event.figures().count, 2);
  EXPECT_EQ(event.figures().flops, 3);
  EXPECT_EQ(event.figures(flopwatch::current_stage).flops, 2);
  EXPECT_EQ(event.amount(cells, flopwatch::main_stage), 10);
  EXPECT_EQ(stage.figures().flops, 2);
  EXPECT_EQ(flopwatch::all_stages.amount(cells), 30);
}

TEST_F(Api, SwitchesCanBeReadBack) {
  const Class group{"Group"};
  const Event member{"Member", group};
  group.set_active(false, stage);
  event.set_active(false, flopwatch::current_stage);
  EXPECT_TRUE(member.is_active());
  EXPECT_FALSE(member.is_active(stage));
  EXPECT_FALSE(event.is_active());
  EXPECT_TRUE(event.is_active(stage));
  stage.set_active(false);
  stage.set_visible(false);
  EXPECT_FALSE(stage.is_active());
  EXPECT_FALSE(stage.is_visible());
  EXPECT_TRUE(flopwatch::main_stage.is_visible());
}

TEST_F(Api, AScopeEndsWhenAnExceptionLeavesIt) {
  try {
    const Scope in{stage};
    FLOPWATCH_SCOPE("Event");
    FLOPWATCH_SCOPE("Inner");
    throw 1;
  } catch (int) {
    EXPECT_EQ(Stage::current(), flopwatch::main_stage);
    EXPECT_EQ(event.figures(stage).count, 1);
    EXPECT_EQ(event.figures(stage).open, 0);
  }
}

TEST_F(Api, AScopesNameMayChange) {
  for (const std::string_view name : {"Odd", "Even", "Odd"}) {
    FLOPWATCH_SCOPE(name);
  }
  EXPECT_EQ(Event::find("Odd").figures().count, 2);
  EXPECT_EQ(Event::find("Even").figures().count, 1);
}

TEST_F(Api, AScopeUndoesOnlyWhatItDid) {
  flopwatch::finish();
  flopwatch::init(0, nullptr);
  const Scope in{stage};
  {
    const Scope before_recording{event};
    const Scope invalid{Stage{}};
    flopwatch::summary_start();
  }
  EXPECT_EQ(Stage::current(), stage);
  EXPECT_THAT(view(), testing::Not(HasSubstr("ended")));
}

TEST_F(Api, AfterAFinishNothingHappensUntilInit) {
  stage.push();
  event.begin();
  event.set_active(false);
  flopwatch::finish();
  EXPECT_FALSE(flopwatch::is_recording());
  EXPECT_EQ((flopwatch_event_end)(event.id()), FLOPWATCH_OK);
  EXPECT_EQ(flopwatch::summary_start(), FLOPWATCH_NOT_RECORDING);
  EXPECT_EQ(view(), "");
  const Event registered_between{"Between"};

  restart();
  { const Scope timed{event}; }
  { const Scope timed{registered_between}; }
  EXPECT_EQ(event.figures(flopwatch::main_stage).count, 1);
  EXPECT_EQ(event.figures().count, 1);
  EXPECT_EQ(registered_between.figures().count, 1);
}

TEST_F(Api, MetadataKeepsTheLastValue) {
  flopwatch::set_metadata("mesh", "coarse");
  flopwatch::set_metadata("mesh", "fine");
  EXPECT_THAT(view(), HasSubstr("Metadata:\n  mesh: fine\n\n"));
}

TEST_F(Api, ErrnoAndFloatingPointFlagsAreLeftAlone) {
  testing::internal::CaptureStdout();
  std::feclearexcept(FE_ALL_EXCEPT);
  errno = EDOM;
  { const Scope timed{Event{"New"}}; }
  event.end();
  flopwatch::view(":/no/such/folder/report");
  flopwatch::set_options("-log_view :/no/such/folder/report");
  flopwatch::finish();
  EXPECT_EQ(errno, EDOM);
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  testing::internal::GetCapturedStdout();
}

}  // namespace
