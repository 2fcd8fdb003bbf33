// From a rank's readings to the spans of its profile.
#pragma once

#include <memory>
#include <vector>

#include "features/steps/reading.hpp"

namespace flopwatch::impl::over_time {

// The readings at which spans have ended.
struct SpanEnds {
  // Merges neighbours once there are too many.
  void add(std::shared_ptr<const Reading> reading);

  std::shared_ptr<const Reading> at_start;
  std::shared_ptr<const Reading> after_start_up;  // it is within the first span
  std::vector<std::shared_ptr<const Reading>> readings{};
  bool are_steps = false;
  std::int64_t width = 1;
};

// The profile has the rank's rows and samples. The last span ends at `last`.
Spans spans_of(const SpanEnds& ends, const Reading& last, const Profile& profile,
               const Logger& logger, Rank rank);

}  // namespace flopwatch::impl::over_time
