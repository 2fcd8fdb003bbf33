#pragma once

#include <cstdint>
#include <vector>

#include "handlers/stopwatch.hpp"
#include "handlers/summary.hpp"

namespace flopwatch::impl {

// One thread's stopwatches in a summary.
class ThreadSummary final : public Listener {
 public:
  ThreadSummary(Summary& summary, std::uint32_t slot) : summary_{summary}, slot_{slot} {}

  [[gnu::always_inline]] void begin(const Call& call) override {
    Stopwatch* watch = events_.own(call.row_number);
    if (watch == nullptr) [[unlikely]] {
      return begin_first(call);
    }
    if (!watch->is_running()) [[likely]] {
      watch->start(call);
    }
  }
  [[gnu::always_inline]] void end(const Call& call, Ticks now) override {
    Stopwatch* watch = events_.own(call.row_number);
    if (watch != nullptr && watch->is_timing(call)) [[likely]] {
      return watch->stop(call, now, call.others_gain);
    }
    forget_frozen(call);
  }

  bool takes_repeats() const override { return true; }
  void repeat(const Call& call, std::uint32_t times) override {
    Stopwatch* watch = events_.own(call.row_number);
    if (watch != nullptr && watch->is_timing(call)) watch->credit(metric::count, times);
  }

  void freeze(const Call& call, Ticks now) override {
    Stopwatch* watch = events_.own(call.row_number);
    if (watch == nullptr || !watch->is_timing(call)) return;
    frozen_.push_back(&call);
    watch->stop(call, now, call.others_gain);
  }
  void thaw(const Call& call, Ticks now) override {
    if (!forget_frozen(call)) return;
    Stopwatch& watch = *events_.own(call.row_number);
    // A call of the same event from during the pause goes on as part of this one.
    if (const Interval* inner = watch.running()) watch.stop(*inner, now, {});
    watch.resume(call, now, call.others_gain);
  }
  void synced(const Call& call, Ticks now) override {
    if (call.row == nullptr) return;
    events_.reach(call.row_number)
        .credit(metric::sync_time, static_cast<double>(elapsed(call.start(), now)));
  }

  void created(const Object& object, StageId stage, Ticks /*now*/) override {
    summary_.count_object(object, stage, &ObjectCount::created);
  }
  void destroyed(const Object& object, StageId stage, Ticks /*now*/) override {
    summary_.count_object(object, stage, &ObjectCount::destroyed);
  }

  void sampled(GaugeId gauge, double value) override {
    GaugeRow& row = gauges_.reach(position(gauge));
    Samples samples = read_gauge(gauge);
    samples.add({1, value, value, value});
    row.sum.set(samples.sum);
    row.min.set(samples.min);
    row.max.set(samples.max);
    row.squared_deviations.set(samples.squared_deviations);
    row.count.set(samples.count);
  }

  void push(StageId stage, Ticks /*now*/) override {
    if (!paused_) stages_.reach(position(stage)).pushes.add(1);
  }
  void enter(const Stay& stay) override {
    paused_ = stay.paused;
    watch_for(stay).start(stay);
  }
  void leave(const Stay& stay, Ticks now) override {
    if (Stopwatch& watch = watch_for(stay); watch.is_running()) watch.stop(stay, now, {});
  }

  // The rest may be called from any thread. Times are in ticks.
  std::uint32_t slot() const { return slot_; }
  const Stopwatch* watch_for(const Site& site) const { return events_.find(site.number); }

  Values read_stage(StageId stage, const Clock& clock) const {
    if (stage != all_stages) return read(stages_.find(position(stage)), clock);
    Values values = read(&switched_off_, clock);
    for (std::uint32_t i = 0; i < stages_.size(); ++i) values.add(read(stages_.find(i), clock));
    return values;
  }

  // The sums may be a sample ahead of the count.
  Samples read_gauge(GaugeId gauge) const {
    const GaugeRow* row = gauges_.find(position(gauge));
    if (row == nullptr) return {};
    return {row->count.get(), row->sum.get(), row->min.get(), row->max.get(),
            row->squared_deviations.get()};
  }

 private:
  struct GaugeRow {
    Published<double> count, sum, min, max, squared_deviations;
  };

  struct StageRow {
    Published<std::uint64_t> pushes;
    Stopwatch own;
    Stopwatch borrowed;
  };

  [[gnu::noinline]] void begin_first(const Call& call) {
    if (call.row != nullptr) events_.reach(call.row_number).start(call);
  }

  [[gnu::noinline]] bool forget_frozen(const Call& call) { return std::erase(frozen_, &call) > 0; }

  Stopwatch& watch_for(const Stay& stay) {
    StageRow& row = stay.credited != no_id ? stages_.reach(position(stay.credited)) : switched_off_;
    return stay.borrowed ? row.borrowed : row.own;
  }

  static Values read(const StageRow* row, const Clock& clock) {
    if (row == nullptr) return {};
    Values values = row->borrowed.read(clock).values;
    values.set(metric::time, 0);
    values.set(metric::mpi_time, 0);  // a wait can span many of the main thread's stages
    values.add(row->own.read(clock).values);
    values.set(metric::count, static_cast<double>(row->pushes.get()));
    return values;
  }

  PublishedTable<Stopwatch> events_;  // by site
  PublishedTable<StageRow> stages_;
  PublishedTable<GaugeRow> gauges_;
  StageRow switched_off_;  // belongs to the run, but to no stage
  std::vector<const Call*> frozen_;
  bool paused_ = false;
  Summary& summary_;
  std::uint32_t slot_;
};

}  // namespace flopwatch::impl
