#pragma once

#include <atomic>
#include <cstdint>

namespace flopwatch::impl {

using Ticks = std::int64_t;

// A reading of the processor's counter is not ordered with its neighbours, so it can run backwards.
constexpr Ticks elapsed(Ticks from, Ticks to) { return to > from ? to - from : 0; }

// Where ticks come from. Small enough for each thread to keep a copy.
struct TickSource {
  Ticks (*read)() = nullptr;  // null for the processor's counter
  const char* name = "";
  double seconds_per_tick = 0;  // 0 if it must be measured

  // The processor's counter where it can be trusted, and the system's clock elsewhere.
  static TickSource best();
  // The processor's counter, if it has one, trusted or not.
  static TickSource processor();
  static TickSource system();

  bool is_processor() const { return read == nullptr; }
  Ticks now() const {
    if (is_processor()) [[likely]] {
      return processor_ticks();
    }
    return read();
  }

  static Ticks processor_ticks() {
#if defined(__x86_64__)
    return static_cast<Ticks>(__builtin_ia32_rdtsc());
#elif defined(__aarch64__)
    Ticks ticks = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;  // best() never chooses it here
#endif
  }
};

// For code that takes its clock as a template parameter. A TickSource will do there too.
struct ProcessorTicks {
  static Ticks now() { return TickSource::processor_ticks(); }
};

// A reading once all earlier instructions are done. A processor runs ahead of slow ones by a
// hundred or so. That cancels out where every call is timed alike, but not for one timed call among
// many.
template <class Source>
Ticks now_in_order(const Source& source) {
#if defined(__x86_64__)
  __builtin_ia32_lfence();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
  return source.now();
}

// Turns ticks into seconds. It measures their rate against the system's clock over its own
// lifetime, so it never has to wait.
class Clock {
 public:
  explicit Clock(TickSource source);

  const TickSource& source() const { return source_; }
  Ticks now() const { return source_.now(); }
  double seconds_per_tick() const;
  // That one soon stays as it is. This is over the whole lifetime, and so follows the system
  // better.
  double mean_seconds_per_tick() const;
  // Since this clock was made.
  double seconds_at(Ticks ticks) const {
    return static_cast<double>(elapsed(birth_.ticks, ticks)) * seconds_per_tick();
  }

 private:
  struct Reading {
    Ticks ticks = 0;
    std::int64_t nanoseconds = 0;
  };
  Reading read_both() const;
  double rate_until(const Reading& now) const;

  TickSource source_;
  Reading birth_;
  mutable std::atomic<double> settled_rate_;
};

}  // namespace flopwatch::impl
