// How a run has changed over time, for people and for programs.
#pragma once

#include <string>

#include "profile/profile.hpp"
#include "reports/json_writer.hpp"
#include "reports/layout.hpp"

namespace flopwatch::impl {

// For the overview: lines of small bars, and the slowest step if it stands out. May be empty.
std::string over_time_text(const Profile& profile, const Style& style);

// "'Output' took 80 ms longer than usual, on rank 3"; empty if nothing is known.
std::string what_was_different(const SlowStep& step, const Profile& profile);

// The members of "steps" in the format `analysis`.
void write_steps(JsonWriter& json, const Steps& steps);

// The format `steps`. Throws std::invalid_argument if the profile has no spans.
std::string steps_report(const Profile& profile);

}  // namespace flopwatch::impl
