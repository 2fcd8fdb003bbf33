// What a profile's steps and spans say.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace flopwatch::impl {

// Times are means over the ranks that have the span. Spans of time have fractions of steps.
struct SpanPlace {
  double start = 0;  // since the log's start
  double seconds = 0;
  double first_step = 0;
  double steps = 0;
};
std::vector<SpanPlace> places_of_spans(const Profile& profile);

// The spans that hold nothing but steps which all ranks made, from `first_step` on.
std::vector<std::size_t> spans_within_steps(const Profile& profile, std::int64_t first_step = 1);
// The mean for one rank and step, over those spans, of values that are summed over ranks.
double mean_per_step(const Profile& profile, std::span<const std::size_t> spans,
                     std::span<const double> sums);

// The mean from `first_step` on, or from the next group of steps. Unknown if there is none.
double mean_step(const Steps& steps, std::int64_t first_step = 1);
// The median, without step 0.
double usual_step(const Steps& steps);
// The times of the groups after step 0 that all ranks have made.
std::vector<double> step_times(const Steps& steps);
// How long the first and the last step take, without the chance of single ones.
std::pair<double, double> first_and_last_step(const Steps& steps);
// Made in the last so many seconds of a rank's snapshot, if those steps are inferred.
double inferred_steps_in_last(const Profile& profile, double seconds);

// "100 steps", "98 to 100 steps, inferred from the calls of MPI_Allreduce".
std::string steps_in_words(const Steps& steps);

// How much longer something has come to take.
struct Growth {
  std::string_view name;
  double more;
  double seconds;  // that it takes now
  std::string_view stage{};
};
// Events include those inside them. Of those near the greatest growth, this is the shortest, or
// the last of the shortest. Null
// if none has a third of `whole`.
const Growth* innermost_growth(std::span<const Growth> all, double whole);

}  // namespace flopwatch::impl
