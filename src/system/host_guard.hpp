#pragma once

#include "system/floating_point.hpp"

namespace flopwatch::impl {

// Shields the calling thread while flopwatch allocates, locks, computes or writes: errno and the
// floating-point flags are put back, no floating-point trap fires, and cancellation waits.
// Everything off the hot path runs under one.
class HostGuard {
 public:
  HostGuard() noexcept;
  ~HostGuard();
  HostGuard(const HostGuard&) = delete;
  HostGuard& operator=(const HostGuard&) = delete;

  // Whether this thread is under a guard, and so may hold a lock. A signal handler that calls
  // exit() can find it so.
  static bool in_force() noexcept { return is_in_force_; }

 private:
  static inline constinit thread_local bool is_in_force_ = false;

  bool outermost_;
  int errno_;
  int cancel_state_ = 0;
  FloatingPointState floating_point_;
};

}  // namespace flopwatch::impl
