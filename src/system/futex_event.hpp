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
class FutexEvent {
 public:
  using Clock = std::chrono::steady_clock;

  std::uint32_t count() const { return count_.load(); }

  void notify() {
    ++count_;
    syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, INT_MAX);
  }

  void wait(std::uint32_t seen) const {
    while (count() == seen) syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, seen, nullptr);
  }

  // Returns whether it has been notified since its count was `seen`.
  bool wait(std::uint32_t seen, Clock::time_point deadline) const {
    while (count() == seen) {
      const auto left = std::chrono::nanoseconds{deadline - Clock::now()}.count();
      if (left <= 0) return false;
      const timespec timeout{left / 1'000'000'000, left % 1'000'000'000};
      syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, seen, &timeout);
    }
    return true;
  }

 private:
  std::atomic<std::uint32_t> count_{0};
};

}  // namespace flopwatch::impl
