#include "handlers/stopwatch.hpp"

#include <algorithm>
#include <utility>

namespace flopwatch::impl {
namespace {

// A writer that is very busy, or was interrupted for good, must not hold up a reader. If calls end
// faster than the running one can be read, it is too short to matter and is left out.
constexpr int attempts_with_running_part = 16;
constexpr int max_attempts = 256;

// Makes a sequence counter even again at the end of a block, also if memory runs out there.
struct EndOfWriting {
  Published<std::uint64_t>& sequence;
  ~EndOfWriting() { sequence.add(1); }
};

void add_running_part(Stopwatch::Reading& reading, const Interval& running, const Clock& clock,
                      const Logger* others) {
  const Ticks start = running.start();
  reading.open = {start, elapsed(start, clock.now())};
  Values& values = reading.values;
  values.add(metric::count, 1);
  values.add(metric::time, static_cast<double>(reading.open->length));
  values.add(metric::flops, running.flops());
  running.for_each_other_gain([&](MetricId id, double gain) { values.add(id, gain); });
  if (others != nullptr) {
    Values totals;
    others->sum_other_threads(totals);
    values.add(static_cast<const Call&>(running).others_gain_until(std::move(totals)));
  }
}

}  // namespace

void Stopwatch::finish_with_work(const Interval& interval, const Values& from_others, double sign) {
  const EndOfWriting end_of_writing{sequence_};
  interval.for_each_other_gain([&](MetricId id, double gain) { credit(id, sign * gain); });
  from_others.for_each([&](MetricId id, double gain) { others_work_.reach(id).add(sign * gain); });
}

// Its end will add it whole, so what it has gathered until now is taken away.
void Stopwatch::resume(const Interval& interval, Ticks now, const Values& from_others) {
  sequence_.add(1);
  uncounted_writes_.add(2);
  running_.set(&interval);
  ticks_.add(-elapsed(interval.start(), now));
  flops_.add(-interval.flops());
  finish_with_work(interval, from_others, -1);
}

// If every attempt is disturbed, the one that saw the fewest writes is the nearest to the truth.
Stopwatch::Reading Stopwatch::read(const Clock& clock, const Logger* others) const {
  Reading best;
  std::uint64_t fewest_writes = UINT64_MAX;
  Reading reading;
  for (int attempt = 1; attempt <= max_attempts && fewest_writes > 0; ++attempt) {
    Values& values = reading.values;
    values.clear();
    reading.open.reset();

    const std::uint64_t sequence = sequence_.get();
    const Ticks ticks = ticks_.get();
    const std::uint64_t uncounted = uncounted_writes_.get();
    values.set(metric::flops, flops_.get());
    add_all(values, own_work_.get());
    if (others != nullptr) add_all(values, others_work_.get());
    const Interval* running = attempt <= attempts_with_running_part ? running_.get() : nullptr;
    if (running != nullptr) add_running_part(reading, *running, clock, others);

    // A running part that was disturbed may belong to another call altogether.
    const std::uint64_t writes = sequence_.get() - sequence + sequence % 2;
    if (writes >= fewest_writes || (writes > 0 && running != nullptr)) continue;
    fewest_writes = writes;
    const std::uint64_t finished = sequence / 2 - std::min(uncounted, sequence / 2);
    values.add(metric::count, static_cast<double>(finished));
    values.add(metric::time, static_cast<double>(ticks));
    std::swap(best, reading);
  }
  return best;
}

}  // namespace flopwatch::impl
