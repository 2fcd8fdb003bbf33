#pragma once

#include <array>
#include <cstdint>

#include "profile/metrics.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// A thread's running totals of work, by metric. They only ever rise. Times are in ticks.
class Totals {
 public:
  struct Total {
    Published<double> value;
    std::uint64_t marked_through = 0;  // the open intervals up to this serial have a mark for it
  };

  // For the owning thread.
  Total& standard(MetricId id) { return standard_[id]; }
  Total& counter(MetricId id) { return counters_.reach(id - metric::first_counter); }

  // From any thread. The metrics from size() on are 0.
  MetricId size() const {
    const auto counters = static_cast<MetricId>(counters_.get().size());
    return counters > 0 ? metric::first_counter + counters : end_of_standard_totals;
  }
  double operator[](MetricId id) const {
    if (id < standard_.size()) [[likely]] {
      return standard_[id].value.get();
    }
    const auto counters = counters_.get();
    const MetricId index = id - metric::first_counter;
    return index < counters.size() ? counters[index].value.get() : 0;
  }

 private:
  std::array<Total, end_of_standard_totals> standard_;
  PublishedVector<Total> counters_;
};

}  // namespace flopwatch::impl
