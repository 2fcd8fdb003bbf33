#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>
#include <ctime>

namespace flopwatch::impl {

// A number that threads can wait on. Unlike a condition variable, it works in a signal handler.
class Bell {
 public:
  using Clock = std::chrono::steady_clock;

  std::uint32_t rings() const { return rings_.load(); }

  void ring() {
    ++rings_;
    syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, INT_MAX);
  }

  // Returns whether it has rung since it had rung `seen` times.
  bool wait(std::uint32_t seen, Clock::time_point deadline) const {
    while (rings() == seen) {
      const auto left = std::chrono::nanoseconds{deadline - Clock::now()}.count();
      if (left <= 0) return false;
      const timespec timeout{left / 1'000'000'000, left % 1'000'000'000};
      syscall(SYS_futex, &rings_, FUTEX_WAIT_PRIVATE, seen, &timeout);
    }
    return true;
  }

 private:
  std::atomic<std::uint32_t> rings_{0};
};

}  // namespace flopwatch::impl
