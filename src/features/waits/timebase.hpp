// One time for all the ranks of a job, as well as their clocks can be compared at the report.
#pragma once

#include <cmath>
#include <cstdint>

#include "ports/job.hpp"
#include "record/clock.hpp"

namespace flopwatch::impl::waits {

struct Timebase {
  double seconds_at(Ticks ticks) const {
    return seconds + static_cast<double>(ticks - anchor) * seconds_per_tick;
  }
  Ticks ticks_at(double time) const {
    return anchor + std::llround((time - seconds) / seconds_per_tick);
  }

  Ticks anchor = 0;
  double seconds = 0;  // at the anchor
  double seconds_per_tick = 0;
  double error = 0;        // at the anchor, against rank 0's clock
  std::int64_t clock = 0;  // ranks that have the same compare their times exactly
};

// Collective, and needs no memory. Each rank compares its clock with its parent's in the tree.
Timebase agree_on_time(Job& job, const Clock& clock);

}  // namespace flopwatch::impl::waits
