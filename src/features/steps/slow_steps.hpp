// What was different in a slow step.
#pragma once

#include "features/steps/reading.hpp"
#include "features/steps/step_timer.hpp"

namespace flopwatch::impl::over_time {

// The step ends at `after`, and other steps may lie between `before` and its start. What is usual
// is learnt from the steps between `first` and `before`.
struct SlowStepReadings {
  const Reading& first;
  const Reading& before;
  const Reading& after;
  double excess;  // of the step over a usual one, in ticks
};

// Adds the event and the part of the account that explain most of the excess, if any does.
void add_measured_excesses(SlowStep& step, const SlowStepReadings& readings, const Logger& logger);

// Likewise the function, from the samples that fell into the step.
void add_sampled_excess(SlowStep& step, const StepTimer::Slow& when, double usual_seconds,
                        const Stacks& stacks);

}  // namespace flopwatch::impl::over_time
