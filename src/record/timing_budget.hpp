// -log_overhead for one thread: which calls of its tiny, hot nodes are timed.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "record/coarse_clock.hpp"
#include "record/node.hpp"
#include "record/time_estimate.hpp"

namespace flopwatch::impl {

// A node's `countdown` brings it here: an exact one after every so many calls, and an estimated one
// for each call that is timed. Estimates go into the node's own timer.
//
// Exact timing is paid from a credit, which the run's time refills. Once that is spent, a plan
// shares the budget out equally among the tiny nodes, and is renewed every few ticks.
class TimingBudget {
 public:
  TimingBudget(CoarseClock& coarse_clock, std::uint64_t seed)
      : coarse_clock_{coarse_clock}, random_state_{seed} {}

  bool is_on() const { return terms_.share > 0; }
  // It must come after a tick, and before anything takes every open call's timer to be running.
  void catch_up(Node& innermost, const TickSource& clock);
  void set_terms(const TimingTerms& terms, const TickSource& clock);

  // For a node whose countdown has run out. True if its next call is to be timed whatever the new
  // countdown says.
  bool renew_countdown(Node& node, const TickSource& clock);
  // After the timer of a node that is tagged as estimated has stopped.
  void finish_call(Node& node, Ticks now);

  // ---- From any thread ----

  // Returns whether the thread is to catch up.
  bool note_tick(Ticks before, Ticks now) const;
  // The first tick that it has not caught up with, or 0. Its open calls began earlier.
  Ticks missed_tick() const { return missed_tick_; }

  struct Uncertainty {
    std::uint64_t untimed_calls = 0;
    double error = 0;  // in ticks
  };
  Uncertainty uncertainty_of(const Node& node) const;
  bool may_have_estimates() const { return entries_.size() > 0; }
  std::uint64_t samples() const { return samples_.get(); }

 private:
  struct Progress {
    Ticks time = 0;
    std::uint64_t calls = 0;
    Ticks ticks = 0;
  };
  struct OpenCall {
    double chance = 1;
    bool is_sample = false;
    Ticks coarse_begin = 0;  // otherwise
  };
  struct Entry {
    bool is_estimated() const { return chance < 1; }

    Node* node = nullptr;
    TimeEstimate estimate;
    Published<std::uint64_t> untimed_calls;  // with those that the countdown has yet to see
    double chance = 1;
    double typical = 0;  // the ticks that are counted for an untimed call
    std::int32_t gap = 0;
    OpenCall open;
    Progress at_plan;
    double rate = 0;  // calls a tick, since the plan before
    bool is_tiny = false;
    bool is_listed = false;
  };

  Entry& entry_of(Node& node);
  void start_gap(Entry& entry);
  static void end_gap(Entry& entry);
  void spend(double ticks, Ticks now);
  void measure(Entry& entry, Ticks now) const;
  void plan(Ticks now);

  CoarseClock& coarse_clock_;
  TimingTerms terms_;
  std::uint64_t random_state_;
  PublishedTable<Entry> entries_;  // by the node's number
  std::vector<Entry*> listed_;     // those that the next plan is to look at
  double credit_ = 0;              // in ticks, as of `credited_at_`
  Ticks credited_at_ = 0;
  Ticks started_at_ = 0;
  Ticks planned_at_ = 0;
  Published<std::uint64_t> samples_;

  std::atomic<bool> wants_ticks_{false};
  mutable std::atomic<Ticks> missed_tick_{0};
  mutable std::atomic<Ticks> before_missed_tick_{0};
};

}  // namespace flopwatch::impl
