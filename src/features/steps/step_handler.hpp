#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "features/steps/collective_pattern.hpp"
#include "features/steps/span_builder.hpp"

namespace flopwatch::impl::over_time {

// Keeps a rank's figures over time. Its spans are of time, for as long as someone calls
// `end_due_spans`, and of steps from the first one that is marked. Safe from any thread.
class StepHandler final : public Handler {
 public:
  static constexpr const char* type = "steps";

  StepHandler(Logger& logger, std::shared_ptr<const Summary> summary,
              UsageProbe probe = usage_from_kernel);

  // While it is not wanted, it takes no readings and adds nothing to profiles.
  void set_wanted(bool is_wanted) { is_wanted_ = is_wanted; }
  // The ranks leave MPI_Init together, so their spans of time count from there.
  void note_start_of_mpi();
  // Returns the seconds until the next one ends, or nothing if none will.
  std::optional<double> end_due_spans();

  Subscriptions subscribe(Recorder& thread) override;
  void conclude(Profile& profile, Rank rank) const override;

 private:
  std::shared_ptr<const Reading> read(const ProcessUsage* recent = nullptr) const;
  void end_step(StepSource source, Recorder& thread);
  void start_steps(StepSource source);
  void read_after_step(const StepTimer::Slow& step, bool is_to_be_explained, Recorder& thread);
  bool stands_out(const StepTimer::Slow& step) const;
  Ticks usual_ticks_before(const StepTimer::Slow& step) const;
  std::optional<StepTimer> steps_so_far(Steps& steps, Rank rank) const;

  const Logger& logger_;
  std::shared_ptr<const Summary> summary_;
  UsageProbe probe_;
  std::atomic<bool> is_wanted_{true};

  // Snapshots take this lock, so it is held only briefly. The members up to the next lock change
  // only under it.
  mutable std::mutex mutex_;
  SpanEnds ends_;
  CollectivePattern pattern_;
  StepSource source_ = StepSource::none;  // of marked steps
  std::optional<StepTimer> marked_;
  std::vector<SlowStep> explained_;

  std::mutex stepping_;
  std::shared_ptr<const Reading> latest_;  // at the end of a step
  Ticks latest_from_files_ = 0;
  Ticks cost_of_reading_ = 0;
  Ticks next_reading_ = 0;
};

}  // namespace flopwatch::impl::over_time
