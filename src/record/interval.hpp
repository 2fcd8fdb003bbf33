// The stretches of time that handlers are told about, and the work done during them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "profile/metrics.hpp"
#include "record/clock.hpp"
#include "record/published.hpp"
#include "record/sites.hpp"

namespace flopwatch::impl {

// A thread's running total of one metric. Times are in ticks.
struct Total {
  Published<double> value;
  std::uint64_t marked_through = 0;  // the open intervals up to this serial have a mark for it
};
using Totals = PublishedVector<Total>;

// Starting an interval copies no totals. Instead, the first time that a total moves afterwards,
// its old value is marked in the interval. So a metric that does not move costs nothing.
class Interval {
 public:
  explicit Interval(const Totals& totals) : totals_{totals} {}

  // These may be called from any thread, as long as the interval is open.
  Ticks start() const { return start_.get(); }
  template <class Visit>
  void for_each_gain(Visit visit) const {
    const auto marks = marks_.get();
    const auto totals = totals_.get();
    for (const Mark& mark : marks) {
      const MetricId id = mark.metric.get();
      const double before = mark.total.get();
      if (id < totals.size()) visit(id, std::max(totals[id].value.get() - before, 0.0));
    }
  }

  // The rest is for the owning thread.
  bool has_gains() const { return marks_.size() != 0; }
  // Intervals that opened later have higher serials.
  std::uint64_t serial() const { return serial_; }

  void open(std::uint64_t serial, Ticks start) {
    serial_ = serial;
    marks_.clear();
    start_.set(start);
  }
  void mark(MetricId id, double total) {
    marks_.append([&](Mark& mark) {
      mark.metric.set(id);
      mark.total.set(total);
    });
  }

 private:
  struct Mark {
    Published<MetricId> metric;
    Published<double> total;
  };

  Published<Ticks> start_;
  std::uint64_t serial_ = 0;
  PublishedVector<Mark> marks_;
  const Totals& totals_;
};

// An event from its begin to its end.
struct Call : Interval {
  using Interval::Interval;

  const Site* site = nullptr;

  // An event that only the main thread runs also gets what the other threads log meanwhile.
  // `others_at_start` holds their summed totals; `others_gain` is set at the end.
  PublishedVector<Published<double>> others_at_start;
  Values others_gain;

  // From any thread: what the others have gained since the start, given their totals now.
  Values others_gain_until(Values totals) const {
    const auto at_start = others_at_start.get();
    for (MetricId id = 0; id < at_start.size(); ++id) {
      totals.set(id, std::max(totals[id] - at_start[id].get(), 0.0));
    }
    return totals;
  }
};

// A thread's unbroken stay in its current stage. A thread is always in exactly one.
struct Stay : Interval {
  using Interval::Interval;

  StageId stage = main_stage;
  bool active = true;     // the stage is switched on
  bool borrowed = false;  // the thread only follows the main thread: its work counts, its time not
};

}  // namespace flopwatch::impl
