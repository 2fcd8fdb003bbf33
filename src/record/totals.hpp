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

  // Rises whenever a metric other than flops does, or a call gains other threads' work.
  std::uint64_t changes() const { return changes_; }
  void note_change() { ++changes_; }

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

  template <class Visit>
  void for_each_but_flops(Visit visit) const {
#pragma GCC unroll 16
    for (MetricId id = metric::flops + 1; id < end_of_standard_totals; ++id)
      visit(id, standard_[id].value.get());
    MetricId id = metric::first_counter;
    for (const Total& counter : counters_.get()) visit(id++, counter.value.get());
  }

 private:
  std::uint64_t changes_ = 0;
  std::array<Total, end_of_standard_totals> standard_;
  PublishedVector<Total> counters_;
};

// Adds amounts that are kept by metric.
inline void add_all(Values& values, std::span<const Published<double>> amounts) {
  for (auto id = static_cast<MetricId>(amounts.size()); id-- > 0;)
    values.add(id, amounts[id].get());
}

}  // namespace flopwatch::impl
