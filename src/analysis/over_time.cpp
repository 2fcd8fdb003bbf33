#include "analysis/over_time.hpp"

#include <algorithm>

#include "analysis/row.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

// So many seconds after MPI has started. The steps of a group are taken to be equally long.
double steps_made_by(const Steps& steps, double seconds) {
  double left = seconds - steps.start;
  for (std::size_t group = 0; group < steps.steps.size(); ++group) {
    const StepRange range{group, steps.width, steps.most};
    const double each = steps.seconds_per_step(group);
    if (left < each * static_cast<double>(range.count))
      return static_cast<double>(range.first) + (left > 0 ? left / each : 0);
    left -= each * static_cast<double>(range.count);
  }
  return static_cast<double>(steps.most);
}

// Where Theil and Sen's line through the nearest `times` starts, which a few odd ones do not move.
double smoothed_end(std::span<const double> times) {
  if (times.size() < 4) return times.front();
  times = times.first(std::min<std::size_t>(times.size(), 8));
  std::vector<double> slopes;
  for (std::size_t i = 0; i < times.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      slopes.push_back((times[i] - times[j]) / static_cast<double>(i - j));
  }
  const double slope = median(std::move(slopes));
  std::vector<double> starts(times.size());
  for (std::size_t i = 0; i < times.size(); ++i)
    starts[i] = times[i] - slope * static_cast<double>(i);
  return std::clamp(median(std::move(starts)), std::ranges::min(times), std::ranges::max(times));
}

}  // namespace

std::vector<SpanPlace> places_of_spans(const Profile& profile) {
  const Spans& spans = profile.spans;
  const Steps& steps = profile.steps;
  std::vector<SpanPlace> places;
  double start = 0;
  for (std::size_t span = 0; span < spans.size(); ++span) {
    SpanPlace place{start, known_or(spans.mean(span_figure::time, span), 0)};
    start += place.seconds;
    if (spans.are_steps) {
      const StepRange range{span, spans.width, steps.most};
      place.first_step = static_cast<double>(range.first);
      place.steps = static_cast<double>(range.count);
    } else if (span > 0 && steps.ranks > 0) {
      place.first_step = places.back().first_step + places.back().steps;
      const double made = span + 1 < spans.size()
                              ? steps_made_by(steps, start - places.front().seconds)
                              : static_cast<double>(steps.most);
      place.steps = std::max(made - place.first_step, 0.0);
    }
    places.push_back(place);
  }
  return places;
}

std::vector<std::size_t> spans_within_steps(const Profile& profile, std::int64_t first_step) {
  const std::vector<SpanPlace> places = places_of_spans(profile);
  const auto least = static_cast<double>(profile.steps.least);
  std::vector<std::size_t> within;
  for (std::size_t span = 1; span + 1 < places.size(); ++span) {
    const SpanPlace& place = places[span];
    const double end = place.first_step + place.steps;
    if (place.steps > 0 && place.first_step >= static_cast<double>(first_step) &&
        (profile.spans.are_steps ? end <= least : end < least))
      within.push_back(span);
  }
  return within;
}

double mean_per_step(const Profile& profile, std::span<const std::size_t> spans,
                     std::span<const double> sums) {
  const std::vector<SpanPlace> places = places_of_spans(profile);
  double sum = 0;
  double steps = 0;
  for (const std::size_t span : spans) {
    sum += sums[span];
    steps += places[span].steps * profile.spans.ranks[span];
  }
  return sum / steps;
}

double mean_step(const Steps& steps, std::int64_t first_step) {
  double seconds = 0;
  double count = 0;
  for (std::size_t group = 0; group < steps.steps.size(); ++group) {
    if (StepRange{group, steps.width, steps.most}.first < first_step) continue;
    seconds += steps.seconds[group];
    count += steps.steps[group];
  }
  return count > 0 ? seconds / count : unknown;
}

double usual_step(const Steps& steps) { return median(step_times(steps)); }

std::vector<double> step_times(const Steps& steps) {
  std::vector<double> times;
  for (std::size_t group = 1; group < steps.steps.size(); ++group) {
    if (StepRange{group, steps.width, steps.least}.count > 0)
      times.push_back(steps.seconds_per_step(group));
  }
  return times;
}

// Step 0 counts unless it shows the set-up, or there is a gap after it.
std::pair<double, double> first_and_last_step(const Steps& steps) {
  std::vector<double> times = step_times(steps);
  if (times.empty()) return {unknown, unknown};
  if (steps.width == 1 && steps.seconds_per_step(0) < times.front())
    times.insert(times.begin(), steps.seconds_per_step(0));
  const double first = smoothed_end(times);
  std::ranges::reverse(times);
  return {first, smoothed_end(times)};
}

double inferred_steps_in_last(const Profile& profile, double seconds) {
  const std::vector<SpanPlace> places = places_of_spans(profile);
  if (places.empty()) return 0;
  const double now = places.back().start + places.back().seconds - places.front().seconds;
  return steps_made_by(profile.steps, now) - steps_made_by(profile.steps, now - seconds);
}

std::string steps_in_words(const Steps& steps) {
  std::string words = steps.least < steps.most ? say::whole(steps.least) + " to " : "";
  words += say::whole(steps.most) + (steps.most == 1 ? " step" : " steps");
  if (steps.source == StepSource::petsc) words += " of PETSc's TSStep";
  if (steps.are_inferred()) words += ", inferred from the calls of " + printable(steps.collective);
  return words;
}

const Growth* innermost_growth(std::span<const Growth> all, double whole) {
  double greatest = 0;
  for (const Growth& each : all) greatest = std::fmax(greatest, each.more);
  const Growth* innermost = nullptr;
  for (const Growth& each : all) {
    if (each.more > 0 && each.more >= std::max(0.75 * greatest, whole / 3) &&
        (innermost == nullptr || each.seconds <= innermost->seconds))
      innermost = &each;
  }
  return innermost;
}

}  // namespace flopwatch::impl
