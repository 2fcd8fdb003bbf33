#pragma once

#include <cstdint>
#include <map>

#include "features/timeline/command/cut.hpp"
#include "features/timeline/command/rank_file.hpp"

namespace flopwatch::impl::timeline {

// Turns a rank's ticks into the job's time, and never runs backwards.
class RankClock {
 public:
  // At first, the job's time counts from 1970.
  explicit RankClock(const RankFile& file);
  void count_from(Nanoseconds zero) { base_ -= zero; }

  // `ticks` count from the start of the file.
  Nanoseconds estimate(std::int64_t ticks) const;
  Nanoseconds corrected(Nanoseconds estimate) const {
    if (delays_.empty()) return estimate;
    const auto next = delays_.upper_bound(estimate);
    return next == delays_.begin() ? estimate : estimate + std::prev(next)->second;
  }
  Nanoseconds at(std::int64_t ticks) const { return corrected(estimate(ticks)); }

  // Moves this estimate, and all later ones, forward by at least so much.
  void delay_from(Nanoseconds estimate, Nanoseconds delay);
  Nanoseconds greatest_delay() const { return delays_.empty() ? 0 : delays_.rbegin()->second; }

  // 0 if it rests on the host's calendar clock, 1 if its drift is unknown, and otherwise 2.
  int times_aligned() const { return times_aligned_; }
  // Against rank 0, at those times.
  double error_in_seconds() const { return error_; }
  bool is_same_as(const RankClock& other) const {
    return times_aligned_ > 0 && anchor_ == other.anchor_ && base_ == other.base_ &&
           scale_ == other.scale_;
  }

 private:
  void align(const Alignment& first, const Alignment& last);

  std::int64_t start_;
  std::int64_t anchor_;  // the ticks at `base_`
  Nanoseconds base_;
  double scale_;
  double error_ = 0;
  int times_aligned_ = 0;
  std::map<Nanoseconds, Nanoseconds> delays_;  // both rise
};

}  // namespace flopwatch::impl::timeline
