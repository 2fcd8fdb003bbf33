// The stretches of time that handlers are told about, and the work done during them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "profile/metrics.hpp"
#include "record/clock.hpp"
#include "record/published.hpp"
#include "record/sites.hpp"
#include "record/totals.hpp"

namespace flopwatch::impl {

// Starting an interval copies only the total of flops, which most intervals move. Any other total
// has its old value marked in the interval the first time that it moves afterwards. So a metric
// that does not move costs nothing.
class Interval {
 public:
  explicit Interval(const Totals& totals) : totals_{totals} {}

  // These may be called from any thread, as long as the interval is open.
  Ticks start() const { return start_.get(); }
  double flops() const {
    const double before = flops_at_start_.get();
    return totals_[metric::flops] - before;
  }
  // Visits the metrics other than flops that have moved.
  template <class Visit>
  void for_each_other_gain(Visit visit) const {
    for (const Mark& mark : marks_.get()) {
      const MetricId id = mark.metric.get();
      const double before = mark.total.get();
      visit(id, totals_[id] - before);
    }
  }

  // The rest is for the owning thread.
  bool has_other_gains() const { return marks_.size() != 0; }
  // Intervals that opened later have higher serials.
  std::uint64_t serial() const { return serial_; }

  // Its start comes separately, so that the clock can be read last.
  void prepare(std::uint64_t serial, double flops) {
    serial_ = serial;
    flops_at_start_.set(flops);
    marks_.clear();
  }
  void start_at(Ticks now) { start_.set(now); }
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
  Published<double> flops_at_start_;
  std::uint64_t serial_ = 0;
  const Totals& totals_;
  PublishedVector<Mark> marks_;
};

// An event from its begin to its end.
struct Call : Interval {
  using Interval::Interval;

  // The same as the site's, without waiting for that to be loaded.
  EventId event() const { return static_cast<EventId>(tag); }

  std::uint64_t tag = 0;  // the event; the upper half is the recorder's
  const Site* site = nullptr;
  // Where a flat profile counts it: in Main Stage during a pause, and nowhere if it is muted.
  const Site* row = nullptr;
  std::uint32_t row_number = no_row;  // at hand, to look the row up by
  const Objects* objects = nullptr;   // those given to the begin or end that is being told

  static constexpr std::uint32_t no_row = UINT32_MAX;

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
  StageId credited = main_stage;  // where a flat profile counts it, or no_id
  bool paused = false;
  bool borrowed = false;  // the thread only follows the main thread: its work counts, its time not
};

}  // namespace flopwatch::impl
