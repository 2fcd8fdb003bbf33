#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "handlers/per_thread.hpp"
#include "record/handler.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl {

class ThreadSummary;

// The flat profile: one stopwatch for each thread, stage and event. Events include what happens
// inside them, and a recursive call is part of the outermost one. Stages exclude inner stages.
class Summary final : public Handler {
 public:
  static constexpr const char* type = "summary";

  // Time zero is now.
  explicit Summary(const Logger& logger);
  ~Summary() override;

  Listener& listener(std::uint32_t slot) override;
  void contribute(Profile& profile, Rank rank) const override;

  // This rank's values so far, over all threads. `stage` may be all_stages.
  Values of_event(EventId event, StageId stage) const;
  Values of_stage(StageId stage) const;

  // By slot, over all stages.
  std::vector<Values> of_event_by_thread(EventId event) const;
  std::vector<Samples> of_gauge_by_thread(GaugeId gauge) const;

 private:
  friend class ThreadSummary;
  using Thread = ThreadSummary;
  struct Running;

  template <class Read>
  Values over_all_threads(Read read) const;
  Values read_site(const Thread& thread, const Site& site, std::vector<Running>* running) const;
  void count_object(const Object& object, StageId stage, std::int64_t ObjectCount::*field);
  double add_object_counts(Profile& profile) const;
  void add_gauges(Profile& profile) const;

  const Logger& logger_;
  Ticks time_zero_;
  PerThread<Thread> threads_;
  mutable std::mutex objects_mutex_;
  std::map<std::pair<StageId, ClassId>, ObjectCount> objects_;
};

}  // namespace flopwatch::impl
