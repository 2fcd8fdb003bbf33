#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <deque>
#include <flopwatch/handler.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "fresh_log.hpp"

namespace {

using flopwatch::Handler;
using flopwatch::Moment;
using testing::ElementsAre;

struct Diary : flopwatch::Listener {
  void begin(const Moment& now) override { note("begin ", flopwatch_event_name(now.event), now); }
  void end(const Moment& now) override { note("end ", flopwatch_event_name(now.event), now); }
  void push(const Moment& now) override { note("push ", flopwatch_stage_name(now.stage), now); }
  void pop(const Moment& now) override { note("pop ", flopwatch_stage_name(now.stage), now); }
  void object_create(const Moment& now) override { note("create", "", now); }
  void note(const std::string& what, const char* name, const Moment& now) {
    lines.push_back(what + name);
    for (const flopwatch_object* object : now.objects) lines.back() += object != nullptr ? "+" : "";
  }
  std::vector<std::string> lines;
};

struct Handlers : FreshLog {
  const flopwatch::Event a{"A"};
  const flopwatch::Event b{"B"};
  const flopwatch::Stage s{"S"};
  const std::shared_ptr<Diary> diary = std::make_shared<Diary>();
  const Handler handler{diary};
};

TEST_F(Handlers, StartAndStopInMidRunWithTheStagesReplayed) {
  const flopwatch::Scope in{s};
  a.begin();
  handler.start();
  handler.start();
  b.begin();
  handler.stop();
  b.end();
  EXPECT_EQ(a.end(), FLOPWATCH_OK);
  EXPECT_THAT(diary->lines, ElementsAre("push Main Stage", "push S", "begin B", "pop S",
                                        "pop Main Stage", "end B"));
}

TEST_F(Handlers, SeeObjectsAndWhatIsSentToThemAlone) {
  const flopwatch::Object matrix{flopwatch::Class{"Matrix"}};
  const std::array<const flopwatch_object*, 4> objects{&matrix};
  flopwatch_handler_send(handler.id(), FLOPWATCH_OBJECT_CREATE, 0, objects.data());
  flopwatch_handler_send(handler.id(), FLOPWATCH_BEGIN, b.id(), nullptr);
  flopwatch_handler_send(handler.id(), FLOPWATCH_END, b.id(), nullptr);
  handler.start();
  a.begin(&matrix, nullptr, &matrix);
  a.end();
  EXPECT_THAT(diary->lines,
              ElementsAre("create+", "begin B", "end B", "push Main Stage", "begin A++", "end A"));
  EXPECT_EQ(b.figures().count, 0);
}

TEST_F(Handlers, AreReleasedByTheFinishAndRefusedAfterIt) {
  handler.start();
  restart();
  EXPECT_EQ(diary.use_count(), 1);
  EXPECT_EQ(diary->lines.back(), "pop Main Stage");
  EXPECT_EQ(handler.start(), FLOPWATCH_BAD_HANDLE);
}

TEST_F(Handlers, TypesAreFoundByName) {
  Handler::register_type<Diary>("diary");
  const Handler made = Handler::of_type("diary");
  EXPECT_FALSE(Handler::find("diary"));
  made.start();
  EXPECT_EQ(Handler::find("diary"), made);
  EXPECT_FALSE(Handler::of_type("no such type"));
}

TEST_F(Handlers, ManyMayRunAndAnOlderSmallerTableStillWorks) {
  int begins = 0;
  flopwatch_callbacks table = FLOPWATCH_CALLBACKS_INIT;
  table.begin = [](void* count, const Moment*) { ++*static_cast<int*>(count); };
  table.end = [](void*, const Moment*) { FAIL() << "this lies past the table's size"; };
  table.size = offsetof(flopwatch_callbacks, end);
  for (int i = 0; i < 20; ++i) flopwatch_handler_start(flopwatch_handler_create(&table, &begins));
  flopwatch_callbacks_start(table.begin, nullptr, nullptr, nullptr, &begins);
  { const flopwatch::Scope timed{a}; }
  EXPECT_EQ(begins, 21);
}

TEST_F(Handlers, ACallbackThatMisbehavesHarmsNothing) {
  struct Rude : flopwatch::Listener {
    void end(const Moment& now) override {
      FLOPWATCH_SCOPE("B");
      flopwatch::add_flops(flopwatch::Event::from_id(now.event).figures().flops);
      Handler::find(nullptr).destroy();
      throw std::runtime_error{"rude"};
    }
  };
  Handler{std::make_shared<Rude>()}.start();
  for (int i = 0; i < 2; ++i) {
    const flopwatch::Scope timed{a};
    flopwatch::add_flops(1);
  }
  EXPECT_EQ(a.figures().flops, 2);
  EXPECT_EQ(b.figures().count, 0);
  EXPECT_EQ(std::uncaught_exceptions(), 0);
}

TEST_F(Handlers, ComeAndGoWhileThreadsRecord) {
  struct Balance : flopwatch::Listener {
    void begin(const Moment&) override { ++open; }
    void end(const Moment&) override { EXPECT_GE(--open, 0); }
    std::atomic<int> open{0};
  };
  flopwatch::tree_start();
  std::atomic<int> working{3};
  std::deque<std::jthread> threads;
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&] {
      for (int call = 0; call < 20'000; ++call) {
        const flopwatch::Scope timed{a};
        flopwatch::add_flops(1);
      }
      --working;
    });
  }
  while (working > 0) {
    const Handler passing{std::make_shared<Balance>()};
    passing.start();
    flopwatch::view(":/dev/null:tree");
    passing.destroy();
  }
  threads.clear();
  EXPECT_EQ(a.figures().flops, 60'000);
}

TEST_F(Handlers, DestroyingATraceClosesItsFile) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const Handler trace = Handler::from_id(flopwatch_handler_create_trace(ends[1]));
  close(ends[1]);
  trace.start();
  trace.destroy();
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 0);
  close(ends[0]);
}

TEST_F(Handlers, APrivateSummaryDoesNotTakeTheReportsPlace) {
  { const flopwatch::Scope timed{a}; }
  const Handler standard = Handler::find("summary");
  const Handler own = Handler::of_type("summary");
  own.start();
  standard.stop();
  own.destroy();
  EXPECT_EQ(a.figures().count, 1);
}

TEST_F(Handlers, BarriersNeedSomethingThatRecords) {
  static int barriers = 0;
  flopwatch::finish();
  flopwatch::init(0, nullptr);
  flopwatch::set_options("-log_sync -log_strict");
  flopwatch_event_sync(
      a.id(), [](std::intptr_t) { ++barriers; }, 0);
  flopwatch::summary_start();
  flopwatch_event_sync(
      a.id(), [](std::intptr_t) { barriers += 10; }, 0);
  EXPECT_EQ(barriers, 10);
}

TEST_F(Handlers, PreloadingMeasuresOnlyTheSecondPassAndOnlyWarmsUpOnce) {
  int passes = 0;
  for (int round = 0; round < 2; ++round) {
    for (flopwatch::Preload block{true, "First"}; block.next(); ++passes) {
      flopwatch::add_flops(1);
      block.stage("Second");
      flopwatch::add_flops(10);
    }
  }
  EXPECT_EQ(passes, 3);
  EXPECT_EQ(flopwatch::Stage{"First"}.figures().flops, 2);
  EXPECT_EQ(flopwatch::Stage{"Second"}.figures().flops, 20);
}

TEST_F(Handlers, AStoppedSummaryStaysStoppedWhenOtherOptionsChange) {
  flopwatch::set_options("-log_view :/dev/null");
  flopwatch_handler_stop(flopwatch_handler_find("summary"));
  flopwatch::set_options("-log_threshold 1 -log_view_memory");
  flopwatch_list_actions(1);
  EXPECT_EQ(flopwatch_handler_find("summary"), FLOPWATCH_INVALID);
}

TEST_F(Handlers, AnExcludedClassMayBeRegisteredLater) {
  flopwatch::set_options("-log_exclude Other,Excluded");
  const flopwatch::Event member{"Member of excluded", flopwatch::Class{"Excluded"}};
  EXPECT_FALSE(member.is_active());
  EXPECT_TRUE(a.is_active());
}

}  // namespace
