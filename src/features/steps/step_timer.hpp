#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <span>

#include "profile/steps.hpp"
#include "record/clock.hpp"
#include "system/published_value.hpp"

namespace flopwatch::impl::over_time {

// Times one series of steps in constant memory: each group of them, and the slowest single ones.
// One thread at a time writes. It takes the lock only to keep a step that ends a group or is among
// the slowest, and readers must hold that lock.
class StepTimer {
 public:
  struct Slow {
    std::uint64_t step = 0;
    Ticks ticks = 0;
    Ticks end = 0;
  };

  StepTimer(std::mutex& mutex, Ticks start) : mutex_{mutex}, start_{start} { last_.set(start); }

  // Returns whether `keep` must be called, with the step's ticks, before the next step.
  [[gnu::always_inline]] bool end_step(Ticks now, Ticks& ticks) {
    const std::uint64_t step = count_.own();
    ticks = now - last_.own();
    last_.set(now);
    count_.set(step + 1);
    return (step & last_in_group_) == 0 || ticks > least_slow_;
  }
  void keep(Ticks ticks);
  // Leaves so many ticks out of the step that has just begun. It needs the lock.
  void skip(Ticks ticks);

  std::uint64_t count() const { return count_.get(); }
  Ticks start() const { return start_; }
  Ticks last_end() const { return last_.get(); }
  // From the end of step 0 to that of the last.
  Ticks ticks_after_first() const { return last_.get() - skipped_ - ends_.front(); }
  std::span<const Slow> slowest() const { return std::span{slowest_}.first(slow_ones_); }
  // Without its source and its start.
  Steps steps(Rank rank, double seconds_per_tick) const;

 private:
  Published<std::uint64_t> count_;
  Published<Ticks> last_;
  std::uint64_t last_in_group_ = 0;  // their width less one
  Ticks least_slow_ = 0;
  std::mutex& mutex_;
  Ticks start_;
  Ticks skipped_ = 0;
  std::size_t groups_ = 0;
  std::size_t slow_ones_ = 0;
  std::array<Ticks, Steps::max_groups + 1> ends_{};  // of the groups, less what was skipped
  std::array<Slow, Steps::max_slowest> slowest_{};   // by falling time
};

}  // namespace flopwatch::impl::over_time
