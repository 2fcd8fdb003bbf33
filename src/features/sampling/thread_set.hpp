#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <random>

#include "features/sampling/proc_file.hpp"
#include "features/sampling/thread_sampler.hpp"
#include "system/futex_event.hpp"

namespace flopwatch::impl::sampling {

// The samplers of all the process's threads, and the signal that they share. One thread at a time
// may call it.
class ThreadSet {
 public:
  static constexpr std::size_t max_threads = 1024;

  // `wake` is notified when it is time to drain.
  ThreadSet(const Recorder& main, const CodeMap& code, const PythonInterpreter* python,
            Nanoseconds period, FutexEvent& wake)
      : main_{main}, code_{code}, python_{python}, period_{period}, wake_{wake} {}

  // False if the program has the signal, or another set has.
  bool open();
  // After this, no handler runs.
  void close();
  void set_paused(bool is_paused);
  void abandon_in_child() noexcept;

  // Finds the threads that have begun and ended. Returns whether any has begun.
  bool update();

  template <class Visit>
  void drain(Visit visit) {
    for (ThreadSampler& sampler : samplers_) sampler.drain(visit);
  }
  bool has_met_new_code();
  // To any one thread.
  Nanoseconds greatest_cost() const;

 private:
  static void on_signal(int signal, siginfo_t* info, void* interrupted);
  static void stop_all_timers() noexcept;
  bool add(pid_t thread);
  void start(ThreadSampler& sampler);

  const Recorder& main_;
  const CodeMap& code_;
  const PythonInterpreter* python_;
  Nanoseconds period_;
  FutexEvent& wake_;
  pid_t process_ = getpid();
  ProcFile threads_{"/proc/self/task"};
  std::minstd_rand random_{static_cast<unsigned>(process_)};
  bool is_paused_ = false;
  std::deque<ThreadSampler> samplers_;
  std::array<std::atomic<ThreadSampler*>, max_threads> by_number_{};  // for signal handlers
};

}  // namespace flopwatch::impl::sampling
