#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "record/published.hpp"

namespace flopwatch::impl {

// Estimates the time that one thread spends on work whose cost cannot be foreseen, by timing some.
class SampledCost {
 public:
  // The work lasts as long as this does.
  class Scope {
   public:
    explicit Scope(SampledCost& cost) : cost_{cost} {
      if (--cost.left_ == 0) [[unlikely]] {
        cost.start();
      }
    }
    ~Scope() {
      if (cost_.left_ <= 0) [[unlikely]] {
        cost_.stop();
      }
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    SampledCost& cost_;
  };

  // From any thread.
  double seconds() const { return 1e-9 * static_cast<double>(nanoseconds_.get()); }

 private:
  static constexpr std::int64_t period = 61;  // odd, since begins and ends alternate
  // Any longer, and the thread has probably lost its core.
  static constexpr std::chrono::nanoseconds longest{200'000};

  [[gnu::noinline]] void start() { start_ = std::chrono::steady_clock::now(); }
  [[gnu::noinline]] void stop() {
    const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start_;
    nanoseconds_.add(period * std::min(taken, longest).count());
    left_ = period;
  }

  std::int64_t left_ = period;
  std::chrono::steady_clock::time_point start_;
  Published<std::int64_t> nanoseconds_;
};

}  // namespace flopwatch::impl
