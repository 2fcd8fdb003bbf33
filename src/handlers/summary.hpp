#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "handlers/per_thread.hpp"
#include "handlers/thread_summary.hpp"
#include "record/logger.hpp"
#include "record/tree_reading.hpp"

namespace flopwatch::impl {

// The flat profile, derived from the threads' call trees. An event's row is the sum of its nodes
// with their children, less those below another of its own: a recursive call is part of the
// outermost one. A stage has the nodes in it, and so excludes inner stages.
class Summary final : public Handler {
 public:
  static constexpr const char* type = "summary";

  // Time zero is now.
  explicit Summary(const Logger& logger) : logger_{logger}, time_zero_{logger.clock().now()} {}

  Reads reads() const override { return Reads::rows; }
  Subscriptions subscribe(Recorder& thread) override;
  void contribute(Profile& profile, Rank rank) const override;

  // This rank's values so far, over all threads. `stage` may be all_stages.
  Values of_event(EventId event, StageId stage) const;
  Values of_stage(StageId stage) const;

  // Whether the node, with its children, is part of its row.
  bool counts(const Node& node) const;

  // By slot, over all stages.
  std::vector<Values> of_event_by_thread(EventId event) const;
  std::vector<Samples> of_gauge_by_thread(GaugeId gauge) const;

 private:
  using ByStage = std::map<StageId, Values>;  // with all_stages

  Values read_rows(const Recorder& thread, const std::vector<const Site*>& sites) const;
  void add_stages(const Recorder& thread, const TreeReading& reading, ByStage& of_rank) const;
  Values finish_stage(StageId stage, Values values, Ticks now) const;
  void add_rows(const Recorder& thread, const TreeReading& reading,
                const std::vector<const Site*>& sites, std::vector<Values>& of_rank) const;
  void add_open_events(const Recorder& thread, const TreeReading& reading, Profile& profile,
                       Rank rank) const;
  double add_object_counts(Profile& profile) const;
  void add_gauges(Profile& profile) const;

  const Logger& logger_;
  Ticks time_zero_;
  PerThread<ThreadSummary> threads_;
  mutable std::mutex objects_mutex_;
  std::map<std::pair<StageId, ClassId>, ObjectCount> objects_;
};

}  // namespace flopwatch::impl
