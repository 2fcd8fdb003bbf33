#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "features/sampling/sleep_sampler.hpp"
#include "features/sampling/stack_builder.hpp"
#include "features/sampling/thread_set.hpp"
#include "system/timer_thread.hpp"

namespace flopwatch::impl::sampling {

// One log's sampling. The timer thread finds new threads and code, looks at the main thread while
// it sleeps, and gathers the samples. Safe from any thread.
class Sampler {
 public:
  struct Settings {
    double rate = 0;
    bool allows_cuda = false;
  };

  Sampler(Logger& logger, const Settings& settings);

  // If it cannot, the profile says why. `self` is kept for as long as the timer thread serves it.
  void start(const std::shared_ptr<Sampler>& self);
  // For good. The samples stay.
  void stop();
  void set_paused(bool is_paused);
  void abandon_in_child() noexcept;

  void add_to(Profile& profile, Rank rank);
  // For a log that gave way to another: its main stacks. Empty if it has few samples.
  Stacks leading_stacks();

 private:
  using Clock = FutexEvent::Clock;

  const PythonInterpreter* python() const { return python_ ? &*python_ : nullptr; }
  std::string try_to_start(const std::shared_ptr<Sampler>& self);
  std::optional<Clock::time_point> take_turn();
  // These need the lock.
  Nanoseconds tick();
  void take(const Sample& sample);
  bool update_threads();
  void update_code();
  void end(std::string_view reason = {});
  void add_unsampled_threads(Stacks& stacks) const;
  bool stays_in_latest_sample() const;

  const Recorder& main_;
  const Settings settings_;
  const Nanoseconds period_;
  const std::optional<PythonInterpreter> python_ = PythonInterpreter::find();

  std::mutex mutex_;
  bool has_started_ = false;
  bool is_running_ = false;
  std::vector<std::string> remarks_;
  ProcFile mappings_{"/proc/self/maps"};
  CodeMap code_;
  bool needs_new_code_ = false;
  Clock::time_point code_budget_spent_until_;
  ThreadSet threads_{main_, code_, python(), period_, timer_thread::wake_event()};
  std::minstd_rand random_{static_cast<unsigned>(getpid())};
  static constexpr int ticks_at_a_pace = 10;
  int calm_ticks_ = ticks_at_a_pace;
  SleepSampler sleeps_{main_, code_, python()};
  StackBuilder builder_;

  double main_seconds_ = 0;  // that its samples stand for
  Sample latest_;            // of the main thread
  std::vector<RawFrame> latest_frames_;
  Clock::time_point latest_time_;
  Clock::time_point arrival_time_;  // of the first sample in that event or call of MPI

  Nanoseconds helpers_time_ = 0;
  std::optional<Nanoseconds> helpers_time_before_;
  Nanoseconds other_threads_time_ = 0;  // on a core, since the start
  Nanoseconds other_threads_time_before_ = 0;
  Nanoseconds others_time_at_update_ = 0;
  double childrens_seconds_before_ = 0;
};

}  // namespace flopwatch::impl::sampling
