#pragma once

#include <cstdint>
#include <optional>

#include "profile/metrics.hpp"
#include "record/interval.hpp"
#include "record/logger.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// Adds up intervals, one at a time, on one thread. Any thread can read it meanwhile.
class Stopwatch {
 public:
  struct Open {
    Ticks start;
    Ticks length;
  };
  struct Reading {
    Values values;  // count, time and work, with times in ticks
    std::optional<Open> open;
  };

  bool is_running() const { return running_.own() != nullptr; }
  const Interval* running() const { return running_.own(); }
  bool is_timing(const Interval& interval) const { return running_.own() == &interval; }

  void start(const Interval& interval) { running_.set(&interval); }

  // `from_others` is work that other threads did for the interval.
  [[gnu::always_inline]] void stop(const Interval& interval, Ticks now, const Values& from_others) {
    const std::uint64_t sequence = sequence_.own();
    sequence_.set(sequence + 1);
    running_.set(nullptr);
    ticks_.add(elapsed(interval.start(), now));
    flops_.add(interval.flops());
    if (interval.has_other_gains() || !from_others.empty()) [[unlikely]] {
      return finish_with_work(interval, from_others);
    }
    sequence_.set(sequence + 2);
  }

  // Takes up again an interval that was stopped before its end, leaving out what came in between.
  void resume(const Interval& interval, Ticks now, const Values& from_others);
  void credit(MetricId id, double amount) { own_work_.reach(id).add(amount); }

  // Includes the running part of an open interval. With `others`, the intervals are Calls of the
  // main thread, and the work of that logger's other threads is included too.
  Reading read(const Clock& clock, const Logger* others = nullptr) const;

 private:
  using Amounts = PublishedVector<Published<double>>;

  // Ends a write. `sign` is 1 or -1.
  void finish_with_work(const Interval& interval, const Values& from_others, double sign = 1);

  Published<std::uint64_t> sequence_;  // twice the writes, plus 1 during one
  Published<const Interval*> running_;
  Published<Ticks> ticks_;
  Published<double> flops_;
  Published<std::uint64_t> uncounted_writes_;  // a resume, and the stop before it
  Amounts own_work_;
  Amounts others_work_;
};

}  // namespace flopwatch::impl
