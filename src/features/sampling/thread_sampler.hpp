#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>

#include "features/sampling/unwinder.hpp"
#include "record/logger.hpp"

namespace flopwatch::impl::sampling {

using Nanoseconds = std::int64_t;

// 0 once the thread has ended.
Nanoseconds cpu_time_of(pid_t thread) noexcept;

// What a thread has open. `own` is its recorder, if it has one. One that has no event of its own
// works for what the main thread has open. Safe in a signal handler.
SampleContext context_of(const Recorder& main, const Recorder* own) noexcept;
SampleContext context_of(const Recorder& main) noexcept;

// Samples one thread while it is on a core.
//
// Its timer runs on the thread's CPU clock, and the kernel sends that timer's signal only as the
// thread returns to its own code. So no system call is ever interrupted.
class ThreadSampler {
 public:
  ThreadSampler(const CodeMap& code, const PythonInterpreter* python) : unwinder_{code, python} {}

  // It can serve one thread after another. `number` comes with each signal.
  bool attach(pid_t thread, int number);
  void detach();
  pid_t thread() const { return thread_; }

  // The first sample comes after `delay`, which should be random.
  void start(Nanoseconds period, Nanoseconds delay);
  // Safe in a signal handler.
  void stop() const noexcept;

  // For the signal's handler, on the thread. Returns whether `drain` should be called soon.
  bool take_sample(const siginfo_t& signal, const ucontext_t& interrupted,
                   const SampleContext& context) noexcept;

  // For one other thread at a time.
  template <class Visit>
  void drain(Visit visit) {
    for (; drained_ != taken_; ++drained_) visit(slots_[drained_ % slots_.size()].sample);
  }
  bool has_met_new_code() { return has_met_new_code_.exchange(false); }
  Nanoseconds own_cost() const { return own_cost_; }

 private:
  struct Slot {
    Sample sample;
    std::array<RawFrame, max_frames> frames;
  };

  void set_timer(Nanoseconds period, Nanoseconds delay) const noexcept;

  std::atomic<pid_t> thread_{0};
  std::atomic<int> timer_{-1};
  std::atomic<Nanoseconds> sampled_until_{0};  // on the thread's clock
  std::atomic<Nanoseconds> own_cost_{0};
  std::atomic<bool> has_met_new_code_{false};
  std::atomic<std::uint64_t> taken_{0};
  std::atomic<std::uint64_t> drained_{0};
  Unwinder unwinder_;
  std::array<Slot, 16> slots_;
};

}  // namespace flopwatch::impl::sampling
