#include "handlers/stopwatch.hpp"

#include <utility>

namespace flopwatch::impl {
namespace {

// A writer that is very busy, or was interrupted for good, must not hold up a reader.
constexpr int max_attempts = 64;

void add_all(Values& values, std::span<const Published<double>> amounts) {
  for (auto id = static_cast<MetricId>(amounts.size()); id-- > 0;)
    values.add(id, amounts[id].get());
}

}  // namespace

void Stopwatch::finish_with_work(const Interval& interval, const Values& from_others) {
  // The sequence must become even again, also if memory runs out.
  struct Finish {
    Published<std::uint64_t>& sequence;
    ~Finish() { sequence.add(1); }
  } const finish{sequence_};

  interval.for_each_other_gain([this](MetricId id, double gain) { own_work_.reach(id).add(gain); });
  for (MetricId id = from_others.size(); id-- > 0;) {
    if (from_others[id] != 0) others_work_.reach(id).add(from_others[id]);
  }
}

Stopwatch::Reading Stopwatch::read(const Clock& clock, const Logger* others) const {
  for (int attempt = 1;; ++attempt) {
    Reading reading;
    Values& values = reading.values;
    values.numbers.reserve(metric::flops + 1);

    const std::uint64_t sequence = sequence_.get();
    const std::uint64_t finished = sequence / 2;
    values.set(metric::count, static_cast<double>(finished));
    values.set(metric::time, static_cast<double>(ticks_.get()));
    values.set(metric::flops, flops_.get());
    add_all(values, own_work_.get());
    if (others != nullptr) add_all(values, others_work_.get());
    // Without the running part, nothing can be counted twice.
    if (attempt == max_attempts) return reading;

    if (const Interval* running = running_.get()) {
      const Ticks start = running->start();
      reading.open = Open{start, elapsed(start, clock.now())};
      values.add(metric::count, 1);
      values.add(metric::time, static_cast<double>(reading.open->length));
      values.add(metric::flops, running->flops());
      running->for_each_other_gain([&](MetricId id, double gain) { values.add(id, gain); });
      if (others != nullptr) {
        Values totals;
        others->sum_other_threads(totals);
        values.add(static_cast<const Call*>(running)->others_gain_until(std::move(totals)));
      }
    }
    if (sequence % 2 == 0 && sequence_.get() == sequence) return reading;
  }
}

}  // namespace flopwatch::impl
