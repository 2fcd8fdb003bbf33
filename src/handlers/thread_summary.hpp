#pragma once

#include <cstdint>

#include "record/recorder.hpp"

namespace flopwatch::impl {

// What a summary keeps for a thread beside its call tree. That thread adds, and any may read.
class ThreadSummary final : public Listener {
 public:
  explicit ThreadSummary(const Recorder& recorder) : recorder_{recorder} {}

  void push(StageId stage, Ticks /*now*/) override {
    if (!recorder_.is_paused()) pushes_.reach(position(stage)).add(1);
  }
  void add_sync(const Call& wait, Ticks now) {
    if (wait.row != nullptr) sync_ticks_.reach(wait.row->number).add(elapsed(wait.start, now));
  }
  void add_sample(GaugeId gauge, double value) {
    GaugeRow& row = gauges_.reach(position(gauge));
    Samples all = samples(gauge);
    all.add({1, value, value, value});
    row.sum.set(all.sum);
    row.min.set(all.min);
    row.max.set(all.max);
    row.squared_deviations.set(all.squared_deviations);
    row.count.set(all.count);
  }

  double pushes(StageId stage) const { return entry_of(pushes_, position(stage)); }
  double sync_ticks(const Site& site) const { return entry_of(sync_ticks_, site.number); }
  // The sums may be a sample ahead of the count.
  Samples samples(GaugeId gauge) const {
    const GaugeRow* row = gauges_.find(position(gauge));
    if (row == nullptr) return {};
    return {row->count.get(), row->sum.get(), row->min.get(), row->max.get(),
            row->squared_deviations.get()};
  }

 private:
  using Numbers = PublishedVector<Published<std::int64_t>>;
  struct GaugeRow {
    Published<double> count, sum, min, max, squared_deviations;
  };

  static double entry_of(const Numbers& numbers, std::uint32_t index) {
    const auto all = numbers.get();
    return index < all.size() ? static_cast<double>(all[index].get()) : 0;
  }

  const Recorder& recorder_;
  Numbers pushes_;      // by stage
  Numbers sync_ticks_;  // by site
  PublishedTable<GaugeRow> gauges_;
};

}  // namespace flopwatch::impl
