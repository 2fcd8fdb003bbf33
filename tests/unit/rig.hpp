// A logger with a summary, on a clock that moves only when told. One tick is one second.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "handlers/summary.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Rig {
  static inline std::atomic<Ticks> now{1000};
  static TickSource fake_ticks() {
    return {[] { return now.load(); }, "fake", 1};
  }
  static void pass(Ticks seconds) { now += seconds; }

  explicit Rig(TickSource ticks = fake_ticks()) : clock{ticks} { logger.start(summary); }

  EventId event(const std::string& name, ClassId group = no_id) {
    return registry.events.add({name, group});
  }
  StageId stage(const std::string& name) { return registry.stages.add({name}); }
  Recorder& main() { return logger.main_thread().updated(); }

  // One call that takes this long and does these flops.
  static void run(Recorder& thread, EventId id, Ticks seconds, double flops = 0) {
    thread.updated().begin(id);
    pass(seconds);
    thread.updated().add_flops(flops);
    thread.updated().end(id);
  }
  void run(EventId id, Ticks seconds, double flops = 0) { run(main(), id, seconds, flops); }

  // Count, time and flops.
  static std::vector<double> brief(const Values& values) {
    return {values[metric::count], values[metric::time], values[metric::flops]};
  }
  std::vector<double> of(EventId id, StageId in = main_stage) const {
    return brief(summary->of_event(id, in));
  }
  std::vector<double> of_stage(StageId id) const { return brief(summary->of_stage(id)); }

  Profile snapshot(Rank rank = 0) {
    main();
    return logger.snapshot(rank);
  }

  Registry registry;
  Clock clock;
  std::vector<std::string> warnings;
  Logger logger{registry, clock, [this](const std::string& what) { warnings.push_back(what); }};
  std::shared_ptr<Summary> summary = std::make_shared<Summary>(logger);
};

struct WithRig : testing::Test, Rig {
  const EventId a = event("A");
  const EventId b = event("B");
  const StageId s = stage("S");
  const StageId t = stage("T");
};

}  // namespace flopwatch::impl
