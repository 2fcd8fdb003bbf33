#include "analysis/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/account.hpp"
#include "analysis/own_times.hpp"
#include "analysis/per_step.hpp"

namespace flopwatch::impl {
namespace {

// A smaller change of a noisy figure is not worth a word.
constexpr double least_notable_change = 0.02;

template <class Items, class ShiftOf>
void sort_by_size(Items&& items, ShiftOf shift_of) {
  std::ranges::stable_sort(items, std::greater{}, [&](const auto& item) {
    return known_or(std::abs(std::invoke(shift_of, item).difference()), -1);
  });
}

Interval growth_of(const Sides& values) {
  if (values.before.empty() || values.after.empty()) return {};
  return WelchTest{values.before, values.after}.interval(risk_of_an_end);
}

bool is_notable(const Shift& medians, const Interval& growth) {
  return std::abs(medians.fraction()) > least_notable_change &&
         !(growth.low <= 0 && growth.high >= 0);
}

std::vector<Change> changes_of_rows(std::span<const Profile> profiles, std::size_t split,
                                    const std::vector<Series>& rows) {
  std::vector<Measure> figures;
  figures.reserve(figure_names.size());
  for (const std::string_view name : figure_names) figures.emplace_back(name, profiles);
  const std::vector<OwnTimes> own(profiles.begin(), profiles.end());
  const bool has_trees = std::ranges::all_of(own, &OwnTimes::are_known);

  std::vector<Change> changes;
  for (const Series& series : rows) {
    Change& change = changes.emplace_back(Change{series, series.presence(split)});
    const auto shift = [&](auto figure) {
      const Shift medians = series.sides(split, figure).medians();
      return Shift{change.presence != Presence::added ? medians.before : 0,
                   change.presence != Presence::vanished ? medians.after : 0};
    };
    for (std::size_t i = 0; i < figures.size(); ++i)
      change.figures[i] = shift([&](const Row& row) { return figures[i].of(row); });
    change.calls = shift(&Row::calls);
    if (has_trees && series.kind != Series::Kind::run)
      change.own_time = shift([&](const Row& row) {
        return own[static_cast<std::size_t>(&row.profile() - profiles.data())].of(row);
      });
    change.times = series.sides(split, &Row::seconds);
    change.growth = growth_of(change.times);
  }
  sort_by_size(std::span{changes}.subspan(1),
               [](const Change& each) { return each[Figure::time]; });
  return changes;
}

// Half of the interval of the difference, or 0 if that is not known.
double margin_of(const FunctionSeries& series, std::size_t split, double before) {
  std::vector<double> all(series.of_all_threads.size());
  std::ranges::transform(series.of_all_threads, all.begin(), &Estimate::seconds);
  const std::span seconds{all};
  const Interval growth = WelchTest{seconds.first(split), seconds.subspan(split)}.interval(0.025);
  const double margin = (growth.high - growth.low) / 2 * before;
  return std::isfinite(margin) ? margin : 0;
}

std::vector<FunctionChange> changes_of_functions(std::span<const Profile> profiles,
                                                 std::size_t split) {
  const Stacks& first = profiles.front().stacks;
  std::vector<FunctionChange> changes;
  for (const FunctionSeries& series : line_up_functions(profiles)) {
    const Estimate before = mean_of(series.of_all_threads, 0, split);
    const Estimate after = mean_of(series.of_all_threads, split, profiles.size());
    // One that a side never sampled may still have taken a few periods there.
    const double least_error = first.rate > 0 ? 4 / first.rate / first.ranks : 0;
    changes.push_back({series.name,
                       series.library,
                       series.caller,
                       {before.seconds, after.seconds},
                       std::max({std::hypot(before.error, after.error), least_error,
                                 margin_of(series, split, before.seconds)})});
  }
  sort_by_size(changes, &FunctionChange::seconds);
  return changes;
}

// Only where all runs have measured the same, so that a part which one lacks took no time there.
std::vector<PartChange> changes_of_account(std::span<const Profile> profiles, std::size_t split) {
  const auto measured = [](const Profile& run) {
    return std::tuple{is_known(Row{run}[metric::process_time].max), run.knows(metric::io_time),
                      run.knows(metric::mpi_wait_time) || run.ranks() == 1};
  };
  std::vector<PartChange> changes;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    const std::vector<AccountPart> parts = account_of(profiles[i]);
    if (!is_known(seconds_of(parts, part::compute)) ||
        measured(profiles[i]) != measured(profiles[0]))
      return {};
    for (const AccountPart& each : parts) {
      auto change = std::ranges::find(changes, each.name, &PartChange::name);
      if (change == changes.end()) change = changes.insert(change, {each.name, {}});
      (i < split ? change->seconds.before : change->seconds.after) +=
          each.seconds / static_cast<double>(i < split ? split : profiles.size() - split);
    }
  }
  sort_by_size(changes, &PartChange::seconds);
  return changes;
}

std::vector<MetricChange> changes_of_metrics(std::span<const Profile> profiles, std::size_t split,
                                             const Series& run) {
  std::vector<std::string> names = exact_metrics_of(profiles);
  std::erase(names, "count");  // the run's is its ranks
  names.insert(names.end(), {"read_bytes", "written_bytes", "cpu_time", "peak_resident"});
  std::vector<MetricChange> changes;
  for (const std::string& name : names) {
    const Measure measure{name, profiles};
    const Sides values = run.sides(split, [&](const Row& row) { return measure.of(row); });
    const Shift medians = values.medians();
    if (measure.is_exact() ? std::abs(medians.fraction()) > measure.rounding()
                           : is_notable(medians, growth_of(values)))
      changes.push_back({name, measure.unit(), measure.is_exact(), medians});
  }
  return changes;
}

std::vector<std::string> warnings_of(std::span<const Profile> profiles, std::size_t split,
                                     const std::vector<Series>& rows) {
  std::vector<std::string> warnings;
  std::set<std::int32_t> sizes;
  for (const Profile& profile : profiles) {
    if (profile.knows_ranks()) sizes.insert(profile.ranks());
  }
  if (sizes.size() > 1)
    warnings.push_back("The runs have from " + std::to_string(*sizes.begin()) + " to " +
                       std::to_string(*sizes.rbegin()) +
                       " ranks; 'flopwatch scale' is made for that.");
  std::ranges::move(warnings_on(profiles), std::back_inserter(warnings));
  if (std::ranges::any_of(rows, [&](const Series& series) {
        return series.kind == Series::Kind::event && !is_repeated_until_done(series.event) &&
               series.sides(split, &Row::calls, 0).vary();
      }))
    warnings.emplace_back("The runs on one side differ in their calls, which the medians hide.");
  return warnings;
}

}  // namespace

Shift Change::time_per_call() const {
  const Shift& time = (*this)[Figure::time];
  return {time.before / calls.before, time.after / calls.after};
}

bool Comparison::has_changed() const {
  return is_notable(changes.front()[Figure::time], changes.front().growth);
}

Comparison compare(std::span<const Profile> profiles, std::size_t runs_before,
                   const std::optional<Gate>& gate) {
  const std::vector<Series> rows = line_up(profiles);
  Comparison comparison;
  comparison.runs_before = runs_before;
  comparison.runs_after = profiles.size() - runs_before;
  comparison.gate = gate;
  if (gate) comparison.result = judge(*gate, profiles, runs_before, rows);
  comparison.changes = changes_of_rows(profiles, runs_before, rows);
  comparison.functions = changes_of_functions(profiles, runs_before);
  comparison.account = changes_of_account(profiles, runs_before);
  comparison.metrics = changes_of_metrics(profiles, runs_before, rows.front());
  comparison.differences = differences_of(profiles);
  comparison.warnings = warnings_of(profiles, runs_before, rows);
  std::ranges::copy(comparison.result.warnings, std::back_inserter(comparison.warnings));
  if (have_like_steps(profiles)) {
    comparison.seconds_per_step = {median_step(profiles.first(runs_before)),
                                   median_step(profiles.subspan(runs_before))};
    comparison.steps_are_inferred = profiles.front().steps.are_inferred();
  }
  return comparison;
}

}  // namespace flopwatch::impl
