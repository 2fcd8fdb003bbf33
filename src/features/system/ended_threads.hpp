// The kernel forgets a thread's figures when it ends, and most programs join theirs before the
// report.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "features/system/kernel.hpp"

namespace flopwatch::impl::kernel {

// Threads that ran one after another count as one, so that there are as many as ever ran at once.
// It takes no lock, since a fork could leave one held.
class EndedThreads {
 public:
  // In nanoseconds.
  struct Life {
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int64_t cpu = 0;
    std::int64_t no_core = 0;
  };

  // Call it in the order of the ends.
  void add(const Life& life);
  std::vector<Thread> threads() const;

 private:
  struct Succession {
    std::atomic<std::int64_t> end{0};  // 0 while it is unused
    std::atomic<std::int64_t> cpu{0};
    std::atomic<std::int64_t> no_core{0};
  };

  std::array<Succession, 1024> successions_;
};

// Has each thread that is started from now on note its figures as it ends.
void watch_ending_threads();

// Those that were on a core for at least a millisecond.
std::vector<Thread> ended_threads();

}  // namespace flopwatch::impl::kernel
