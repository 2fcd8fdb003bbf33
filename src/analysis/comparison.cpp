#include "analysis/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/estimates.hpp"
#include "analysis/per_step.hpp"
#include "analysis/situation.hpp"
#include "analysis/wording.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

// A text summary prints an event's count and flops for the rank with most, and not their sums.
double figure_of(const Row& row, Figure figure, bool has_sums) {
  const auto most_or_sum = [&](MetricId id) {
    return has_sums || !row.is_event() ? row[id].sum : row[id].max;
  };
  switch (figure) {
    case Figure::time:
      return row.seconds();
    case Figure::count:
      return most_or_sum(metric::count);
    case Figure::flops:
      return most_or_sum(metric::flops);
    case Figure::messages:
      return row.messages();
    case Figure::bytes:
      return row.message_bytes();
    case Figure::reductions:
      return row.mean(metric::reductions);
  }
  return unknown;
}

Change change_in(const Series& series, std::size_t split, bool has_sums) {
  const auto middle = series.rows.begin() + static_cast<std::ptrdiff_t>(split);
  const auto is_there = [](const auto& row) { return row.has_value(); };
  const bool before = std::any_of(series.rows.begin(), middle, is_there);
  const bool after = std::any_of(middle, series.rows.end(), is_there);

  Change change{series.kind, series.stage, series.event, Change::Presence::both,
                {},          {},           unknown,      {}};
  if (before != after)
    change.presence = after ? Change::Presence::added : Change::Presence::vanished;
  const auto shift = [&](auto figure) {
    return Shift{before ? series.median_of(figure, 0, split) : 0,
                 after ? series.median_of(figure, split, series.rows.size()) : 0};
  };
  for (std::size_t i = 0; i < change.figures.size(); ++i)
    change.figures[i] =
        shift([&](const Row& row) { return figure_of(row, static_cast<Figure>(i), has_sums); });
  change.calls = shift(&Row::calls);
  const Shift error = shift(error_of_time);
  change.time_error = std::hypot(error.before, error.after);
  for (auto row = middle; row != series.rows.end(); ++row) {
    if (*row) change.least_time_after = std::fmin(change.least_time_after, (*row)->seconds());
  }
  return change;
}

bool calls_vary(const Series& series, std::size_t split) {
  const auto calls = [&](std::size_t i) { return series.rows[i] ? series.rows[i]->calls() : 0; };
  for (std::size_t i = 0; series.kind == Series::Kind::event && i < series.rows.size(); ++i) {
    if (!same(calls(i), calls(i < split ? 0 : split))) return true;
  }
  return false;
}

// Times are noisy: a row must matter, and be slower in every new run. A new row's time is judged
// with its stage's, since it may only have been renamed. An estimate gets the benefit of its error.
bool fails(const Change& change, Figure figure, const Gate& gate, double rounding,
           double run_seconds) {
  Shift shift = change[figure];
  if (figure == Figure::time) shift.after -= change.time_error;
  if (figure == Figure::count && is_repeated_until_done(change.event)) return false;
  if (!(shift.fraction() > gate.tolerance + rounding)) return false;
  return figure != Figure::time ||
         (change.presence == Change::Presence::both &&
          shift.after >= gate.least_share * run_seconds && change.least_time_after > shift.before);
}

// By how much a figure can grow only because one side has printed it with few digits.
double rounding_of(Figure figure, std::span<const Profile> profiles) {
  const bool has_summary =
      std::any_of(profiles.begin(), profiles.end(),
                  [](const Profile& profile) { return profile.run.read_from == text_summary; });
  const bool are_alike = std::all_of(profiles.begin(), profiles.end(), [&](const Profile& profile) {
    return profile.run.read_from == profiles.front().run.read_from;
  });
  if (are_alike || figure == Figure::count) return 1e-9;
  // By Figure. Half of the last digit is at most 0.5% of flops, which have three, and 5% of
  // messages and reductions, which have two. Bytes are the product of two such figures.
  constexpr std::array<double, figure_names.size()> in_a_summary{1e-3,  0,    0.0051,
                                                                 0.053, 0.11, 0.053};
  // A CSV gives the run's time only as the sum of its stages'.
  return has_summary || figure == Figure::time ? in_a_summary[static_cast<std::size_t>(figure)]
                                               : 1e-5;
}

// Work that a profile lacks would pass a gate as a gain.
void require_whole(std::span<const Profile> profiles) {
  if (std::any_of(profiles.begin(), profiles.end(), std::mem_fn(&Profile::is_incomplete)))
    throw GateRefusal{"incomplete", "a log of which a part could not be read"};
  if (std::any_of(profiles.begin(), profiles.end(), is_unfinished))
    throw GateRefusal{"unfinished", "a run that did not finish"};
  const bool same_ranks = std::all_of(profiles.begin(), profiles.end(), [&](const Profile& each) {
    return each.ranks() == profiles.front().ranks();
  });
  for (const Profile& profile : profiles) {
    if (const int status = profile.run.exit_status.value_or(0); status != 0)
      throw GateRefusal{"failed", "a run that failed, with exit status " + std::to_string(status)};
    if (profile.run.is_cut_short)
      throw GateRefusal{"cut-short", "a run that " + printable(early_end_text(profile.run))};
    if (profile.ranks() < profile.run.job_size && !same_ranks)
      throw GateRefusal{"missing-ranks", "a profile that lacks some of its job's ranks"};
    if (std::any_of(profile.misuses.begin(), profile.misuses.end(),
                    [](const Misuse& misuse) { return misuse.id == failed_call_id; }))
      throw GateRefusal{"failed-calls", "a run in which calls of flopwatch failed"};
  }
}

void apply_gate(Comparison& comparison, const Gate& gate, std::span<const Profile> profiles) {
  require_whole(profiles);
  const double run_seconds = known_or(comparison.changes.front()[Figure::time].after, 0);
  for (const Figure figure : gate.figures) {
    const std::string name{figure_names[static_cast<std::size_t>(figure)]};
    const double rounding = rounding_of(figure, profiles);
    std::size_t judged = 0;
    std::size_t unjudged_events = 0;
    for (Change& change : comparison.changes) {
      const bool is_judged = is_known(change[figure].difference());
      if (is_judged && change.presence == Change::Presence::both) ++judged;
      if (!is_judged && change.kind == Series::Kind::event) ++unjudged_events;
      if (fails(change, figure, gate, rounding, run_seconds)) change.failures.push_back(figure);
    }
    if (judged == 0)
      throw GateRefusal{"missing-metric",
                        name + ": the two sides have no row for which both give it"};
    if (unjudged_events > 0)
      comparison.warnings.push_back("The gate cannot see the " + name + " of " +
                                    std::to_string(unjudged_events) +
                                    " events, which a log does not give.");
  }
}

std::vector<FunctionChange> changes_of_functions(std::span<const Profile> profiles,
                                                 std::size_t split) {
  const Stacks& first = profiles.front().stacks;
  std::vector<FunctionChange> changes;
  for (const FunctionSeries& series : line_up_functions(profiles)) {
    const Estimate before = mean_of(series, 0, split);
    const Estimate after = mean_of(series, split, profiles.size());
    // One that a side never sampled may still have taken a few periods there.
    const double least_error = first.rate > 0 ? 4 / first.rate / first.ranks : 0;
    changes.push_back({series.name,
                       series.library,
                       {before.seconds, after.seconds},
                       std::max(std::hypot(before.error, after.error), least_error)});
  }
  std::ranges::stable_sort(changes, std::greater{}, [](const FunctionChange& change) {
    return std::abs(change.seconds.difference());
  });
  return changes;
}

}  // namespace

Shift Change::time_per_call() const {
  const Shift& time = (*this)[Figure::time];
  return {time.before / calls.before, time.after / calls.after};
}

std::size_t Comparison::failures() const {
  return static_cast<std::size_t>(
      std::count_if(changes.begin(), changes.end(),
                    [](const Change& change) { return !change.failures.empty(); }));
}

Comparison compare(std::span<const Profile> profiles, std::size_t runs_before,
                   const std::optional<Gate>& gate) {
  Comparison comparison{
      runs_before, profiles.size() - runs_before, {}, differences_in_setup(profiles), gate};
  std::set<std::int32_t> sizes;
  bool has_sums = true;
  for (const Profile& profile : profiles) {
    if (profile.knows_ranks()) sizes.insert(profile.ranks());
    has_sums = has_sums && profile.run.read_from != text_summary;
  }
  if (sizes.size() > 1) {
    comparison.warnings.insert(comparison.warnings.begin(),
                               "The runs have from " + std::to_string(*sizes.begin()) + " to " +
                                   std::to_string(*sizes.rbegin()) +
                                   " ranks; 'flopwatch scale' is made for that.");
  }

  const std::vector<Series> all = line_up(profiles);
  for (const Series& series : all)
    comparison.changes.push_back(change_in(series, runs_before, has_sums));
  if (std::any_of(all.begin(), all.end(),
                  [&](const Series& series) { return calls_vary(series, runs_before); }))
    comparison.warnings.emplace_back(
        "The runs on one side differ in their calls, which the medians hide.");
  const auto size = [](const Change& change) {
    return known_or(std::abs(change[Figure::time].difference()), -1);
  };
  std::stable_sort(comparison.changes.begin() + 1, comparison.changes.end(),
                   [&](const Change& a, const Change& b) { return size(a) > size(b); });
  comparison.functions = changes_of_functions(profiles, runs_before);
  if (have_like_steps(profiles)) {
    comparison.seconds_per_step = {median_step(profiles.first(runs_before)),
                                   median_step(profiles.subspan(runs_before))};
    comparison.steps_are_inferred = profiles.front().steps.are_inferred();
  }
  if (gate) apply_gate(comparison, *gate, profiles);
  return comparison;
}

}  // namespace flopwatch::impl
