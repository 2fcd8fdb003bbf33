// A clock that is read with one load, and that moves every few milliseconds. It times the rare long
// call among those that are only counted.
#pragma once

#include <atomic>

#include "record/clock.hpp"
#include "system/timer_thread.hpp"

namespace flopwatch::impl {

// It stops when nobody has asked for it lately, so that an idle process sleeps. All of it is safe
// from any thread and in a signal handler.
class CoarseClock {
 public:
  static constexpr double mean_period_in_seconds = 4e-3;

  Ticks latest() const { return latest_.load(std::memory_order_relaxed); }
  // What it read at a moment that is less than a period ago.
  Ticks as_of(Ticks then) const {
    const Ticks tick = latest_;
    return tick <= then ? tick : previous_.load();
  }

  // Whoever relies on it calls this first, and again after noticing any tick.
  void keep_running(Ticks now) {
    if (ticks_left_.exchange(ticks_for_a_request) > 0) return;
    latest_ = previous_ = now;
    timer_thread::wake_event().notify();
  }

  // These two are for the one thread that drives it. The second returns what it read before.
  bool is_running() const { return ticks_left_ > 0; }
  Ticks tick(Ticks now) {
    const Ticks before = previous_ = latest_.load();
    latest_ = now;
    --ticks_left_;
    return before;
  }

 private:
  static constexpr int ticks_for_a_request = 25;

  std::atomic<Ticks> latest_{0};
  std::atomic<Ticks> previous_{0};
  std::atomic<int> ticks_left_{0};
};

}  // namespace flopwatch::impl
