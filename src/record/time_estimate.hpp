// The time of many calls, of which each is timed only by chance.
#pragma once

#include <algorithm>
#include <cstdint>

#include "record/clock.hpp"
#include "record/published.hpp"

namespace flopwatch::impl {

// What -log_overhead allows, and what it has to reckon with. Times are in ticks.
struct TimingTerms {
  static constexpr double periods_between_plans = 8;

  static TimingTerms measured(const Clock& clock, double share);

  // By `make bench`: an exact call, one that is timed among untimed ones, and one of those.
  double exact_cost() const { return 2 * clock_read; }
  double sample_cost() const { return 6 * clock_read; }
  double counting_cost() const { return 0.7 * clock_read; }
  // For calls that come at this rate, if timing them may take that share of the run. It rises from
  // the earlier one by steps, so that calls which come in bursts are not all timed in each.
  double chance_for(double calls_per_tick, double allowed, double earlier) const;

  double share = 0;  // of the run; 0 has every call timed
  double clock_read = 0;
  double doubt = 0;   // of what a reading adds to the time that it measures
  double period = 0;  // of the coarse clock
};

// A call's time has two parts. That up to a cutoff is estimated from the timed calls, each weighted
// by the odds against it (Horvitz and Thompson). The rest would make that estimate wild, and is
// read from the coarse clock. The cutoff is where both ways are equally uncertain.
//
// One thread adds to it, and any may read. It neither allocates nor locks.
class TimeEstimate {
 public:
  // It stays above the interruption that a tick itself can cause.
  static double cutoff(double chance, const TimingTerms& terms) {
    return std::max(chance, 0.01) * terms.period;
  }

  // How many calls to leave untimed before the next. It has no memory, so it cannot fall into step
  // with the program, and may be drawn anew at any time. At the least chance, it is under 17,000.
  static std::int32_t draw_gap(double chance, std::uint64_t& random_state);

  // Before a call goes untimed.
  void start(const TimingTerms& terms) {
    unseen_.set(terms.period);
    doubt_.set(terms.doubt);
  }

  struct Sample {
    double ticks;   // up to the cutoff
    double weight;  // how many untimed calls it stands for
  };
  // `assumed` is what the caller counts for each untimed call, so only the difference is uncertain.
  Sample add_sample(Ticks measured, double chance, double assumed, const TimingTerms& terms);
  // For an untimed call, from what the coarse clock read at its begin, at its next tick, and a
  // cutoff before its end. Returns its time past the cutoff.
  Ticks add_long_call(Ticks at_begin, Ticks first_tick, Ticks near_end, const TimingTerms& terms);

  // For 95% confidence.
  double error(std::uint64_t untimed_calls) const;

 private:
  Published<double> variance_;
  Published<double> unseen_;  // what one call that both ways missed would have added
  Published<double> doubt_;   // for each untimed call
};

}  // namespace flopwatch::impl
