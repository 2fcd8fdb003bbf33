#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "record/published.hpp"

namespace flopwatch::impl {

// Estimates the time that one thread spends on work whose cost cannot be foreseen, by timing some.
class SampledCost {
 public:
  template <class Work>
  void run(Work work) {
    if (--left_ != 0) [[likely]] {
      return work();
    }
    left_ = period;
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
    nanoseconds_.add(period * std::min(taken, longest).count());
  }

  // From any thread.
  double seconds() const { return 1e-9 * static_cast<double>(nanoseconds_.get()); }

 private:
  static constexpr std::int64_t period = 61;  // odd, since begins and ends alternate
  // Any longer, and the thread has probably lost its core.
  static constexpr std::chrono::nanoseconds longest{200'000};

  std::int64_t left_ = period;
  Published<std::int64_t> nanoseconds_;
};

}  // namespace flopwatch::impl
