#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "profile/profile.hpp"
#include "record/clock.hpp"
#include "record/misuse_log.hpp"
#include "record/node_tallies.hpp"
#include "record/published.hpp"
#include "record/recorder.hpp"
#include "record/registry.hpp"
#include "record/settings.hpp"
#include "record/sites.hpp"

namespace flopwatch::impl {

// What the threads of one rank share while they record. Safe from any thread. Ids must be valid.
class Logger {
 public:
  static constexpr std::size_t max_handlers = 1024;

  Logger(const Registry& registry, const Clock& clock, MisuseLog::Warn warn);

  const Registry& registry() const { return registry_; }
  const Clock& clock() const { return clock_; }
  MisuseLog& misuses() { return misuses_; }
  Sites& sites() { return sites_; }
  const Sites& sites() const { return sites_; }
  // For a handler that is going to add to them.
  NodeTallies& reserve_tallies();
  const NodeTallies& tallies() const { return tallies_; }

  // Threads. The main thread has slot 0, and any other takes the lowest free one.
  Recorder& main_thread() { return thread(0); }
  Recorder& thread(std::uint32_t slot);
  Recorder& admit_thread();
  void release_thread(Recorder& recorder);
  // In the order of their slots.
  template <class Visit>
  void for_each_thread(Visit visit) const {
    for (std::uint32_t slot = 0; slot < threads_.size(); ++slot) {
      if (const Recorder* recorder = threads_.find(slot)) visit(*recorder);
    }
  }

  // Handlers. Starting one that runs, or stopping one that does not, does nothing.
  Status start(const std::shared_ptr<Handler>& handler);
  void stop(const std::shared_ptr<Handler>& handler);

  void switch_stage(StageId stage, bool on, bool reset_events = true);
  void show_stage(StageId stage, bool visible);
  // Pauses or resumes. They nest.
  Status pause(bool pausing);
  void synchronise(bool on);
  // A share above zero needs someone to call `tick` while the coarse clock runs.
  void limit_timing(const TimingTerms& terms);
  bool has_limited_timing() const { return has_limited_timing_; }
  CoarseClock& coarse_clock() { return coarse_clock_; }
  void tick();
  // After this no recorder counts as up to date again.
  void close();
  bool closed() const { return closed_; }

  // What has been recorded so far, with the running part of what is open. Changes nothing.
  Profile snapshot(Rank rank, const std::vector<std::shared_ptr<Handler>>& handlers) const;
  Profile snapshot(Rank rank) const { return snapshot(rank, settings()->handlers); }

  // The rest is how recorders and handlers learn of each other.

  std::shared_ptr<const Settings> settings() const;
  bool is_current(const Settings& settings) const { return &settings == current_settings_.load(); }
  // Null if none of them reads the call tree. It lasts as long as the logger.
  const Observers* observers_among(std::vector<std::shared_ptr<Handler>> handlers);

  StageId main_thread_stage() const { return main_thread_stage_; }
  void announce_main_stage(StageId stage);

  // Whether any thread but the main one has logged work.
  bool others_work() const { return others_work_.load(std::memory_order_relaxed); }
  void announce_others_work() {
    if (!others_work()) others_work_ = true;
  }

  // An end with no begin on its thread goes to the first other thread that asks for it. That one
  // gives the count of such ends from when it last looked, since older ones cannot be its own.
  struct StrayEnd {
    EventId event;
    std::uint32_t slot;
    Ticks when;
  };
  void offer_stray_end(const StrayEnd& end);
  std::uint64_t stray_ends() const { return stray_ends_; }
  std::optional<Ticks> take_stray_end(EventId event, std::uint32_t slot, std::uint64_t seen);

 private:
  template <class Change>
  void change_settings(Change change);

  void invalidate_threads(std::uint32_t from_slot = 0) const;

  // Threads read these often, so they share their cache line with nothing that is often written.
  alignas(128) std::atomic<StageId> main_thread_stage_{main_stage};
  std::atomic<bool> others_work_{false};
  std::atomic<bool> closed_{false};
  std::atomic<std::uint64_t> stray_ends_{0};
  std::atomic<const Settings*> current_settings_;
  const Registry& registry_;
  const Clock& clock_;

  alignas(128) CoarseClock coarse_clock_;
  std::atomic<bool> has_limited_timing_{false};

  alignas(128) mutable std::recursive_mutex mutex_;
  std::shared_ptr<const Settings> settings_;
  std::map<std::vector<std::shared_ptr<Handler>>, Observers> observers_;
  std::set<std::uint32_t> free_slots_;
  std::map<std::uint64_t, StrayEnd> untaken_ends_;  // by their number
  MisuseLog misuses_;
  Sites sites_;
  NodeTallies tallies_;
  PublishedTable<Recorder> threads_;
};

}  // namespace flopwatch::impl
