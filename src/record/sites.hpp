#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "record/ids.hpp"
#include "record/switches.hpp"

namespace flopwatch::impl {

// How a begin treats a site. The values index CallTree's record of what it entered last, and keep
// the part that other threads read on a cache line of its own.
enum class SiteMode : std::uint8_t { off_or_muted = 0, shared = 1, main_only = 17 };

// An event in a stage. Only those that have been used exist.
struct Site {
  EventId event = no_id;
  StageId stage = no_id;
  std::uint32_t number = 0;  // counts up from 0, for tables to be indexed by
  std::atomic<SiteMode> mode{SiteMode::shared};
  std::atomic<bool> on{true};
  std::atomic<bool> muted{false};  // the summary leaves it out, and other handlers do not
  std::atomic<bool> collective{true};
  // It gets other threads' work, since it is no call of MPI and none of them has begun it.
  std::atomic<bool> main_only{false};
};

inline constinit const Site no_site;

// All sites of a log, with their switches. Ids must be valid. Safe from any thread.
class Sites {
 public:
  explicit Sites(const Registry& registry) : switches_{registry} {}

  // Makes the site on first use. It never moves.
  const Site& visit(EventId event, StageId stage, bool stays_main_only);

  std::vector<const Site*> all() const;
  // Here and in the next two calls, `stage` may be all_stages.
  std::vector<const Site*> of(EventId event, StageId stage) const;

  void switch_event(EventId event, StageId stage, bool on);
  void switch_class(ClassId group, StageId stage, bool on);
  void switch_stage(StageId stage, bool on, bool reset_events);
  bool is_on(EventId event, StageId stage) const;

  // Mutes or unmutes. They nest. False for an unmute with no mute.
  bool mute(EventId event, StageId stage, bool muting);
  void set_collective(EventId event, bool collective);
  bool is_collective(EventId event) const;

  // `id` is the metric of a degree of freedom or an error.
  void annotate(EventId event, StageId stage, MetricId id, double value);
  Values annotations(const Site& site) const;

 private:
  Site& reach(EventId event, StageId stage);
  void apply_switches(Site& site);

  mutable std::mutex mutex_;
  Switches switches_;
  std::map<std::pair<EventId, StageId>, Site> sites_;
  std::map<const Site*, std::uint64_t> mutes_;
  std::map<const Site*, Values> annotations_;
  std::set<EventId> not_collective_;
};

}  // namespace flopwatch::impl
