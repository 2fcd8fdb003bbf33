#include "analysis/measure.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_peak(std::string_view name) { return is_one_of(name, {"peak_memory", "peak_resident"}); }

bool is_built_in(std::string_view name) {
  static const std::vector<Metric> standard = standard_metrics();
  return std::ranges::count(standard, name, &Metric::name) > 0;
}

// By stage, and for the run under no name.
std::map<std::string_view, double> polls_in(const Profile& profile) {
  std::map<std::string_view, double> polls;
  for (const Row& stage : Row{profile}.stages()) {
    for (const Row& event : stage.events()) {
      if (!is_repeated_until_done(event.event_name())) continue;
      polls[stage.stage_name()] += event[metric::count].sum;
      polls[{}] += event[metric::count].sum;
    }
  }
  return polls;
}

// How often a program polls depends on timing. An event's own polls are not known from its row.
double calls_of_mpi(const Row& row, const std::map<std::string_view, double>& polls) {
  if (!row.profile().run.counts_mpi) return unknown;
  const double calls = row[metric::mpi_calls].sum;
  const auto found = polls.find(row.stage_name());
  if (found == polls.end() || row.is_mpi_call() || calls == 0) return calls;
  return row.is_event() ? unknown : calls - found->second;
}

}  // namespace

Measure::Measure(std::string_view name, std::span<const Profile> profiles)
    : name_{name}, profiles_{profiles}, is_counter_{!is_built_in(name)} {
  if (const auto* const found = std::ranges::find(figure_names, name);
      found != figure_names.end()) {
    figure_ = static_cast<Figure>(found - figure_names.begin());
    unit_ = figure_ == Figure::time ? "s" : "";
    exists_ = true;
  }
  for (const Profile& profile : profiles) {
    has_sums_ = has_sums_ && profile.run.read_from != text_summary;
    if (name == "mpi_calls") polls_.push_back(polls_in(profile));
    const auto listed = std::ranges::find(profile.metrics, name, &Metric::name);
    std::optional<MetricId>& id = ids_.emplace_back();
    if (figure_ || listed == profile.metrics.end()) continue;
    id = static_cast<MetricId>(listed - profile.metrics.begin());
    unit_ = listed->unit;
    exists_ = true;
  }
}

bool Measure::is_exact() const {
  return unit_ != "s" && !is_peak(name_) &&
         !is_one_of(name_, {"heap_change", "passing_memory", "peak_rise", "resident_change",
                            "flop_rate", "late_calls", "timed_calls", "untimed_file_calls"});
}

bool Measure::is_of_the_run_alone() const {
  return is_peak(name_) || name_.starts_with("start_up_") ||
         is_one_of(name_, {"cpu_time", "no_core_time", "main_cpu_time", "process_time", "objects",
                           "overhead"});
}

double Measure::rounding() const {
  const bool are_alike = std::ranges::all_of(profiles_, [this](const Profile& profile) {
    return profile.run.read_from == profiles_.front().run.read_from;
  });
  if (are_alike || figure_ == Figure::count) return 1e-9;
  // By Figure. Half of the last digit is at most 0.5% of flops, which have three, and 5% of
  // messages and reductions, which have two. Bytes are the product of two such figures.
  constexpr std::array<double, figure_names.size()> in_a_summary{1e-3,  0,    0.0051,
                                                                 0.053, 0.11, 0.053};
  // A CSV gives the run's time only as the sum of its stages'.
  if (has_sums_ && figure_ != Figure::time) return 1e-5;
  return in_a_summary[static_cast<std::size_t>(figure_.value_or(Figure::flops))];
}

// A text summary prints an event's count and flops for the rank with most, and not their sums.
double Measure::of_figure(const Row& row) const {
  const auto most_or_sum = [&](MetricId id) {
    return has_sums_ || !row.is_event() ? row[id].sum : row[id].max;
  };
  switch (figure_.value_or(Figure::time)) {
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

double Measure::of(const Row& row) const {
  if (figure_) return of_figure(row);
  if (row.is_event() && is_of_the_run_alone()) return unknown;
  const Profile& profile = row.profile();
  if (is_peak(name_)) {
    const double peak = std::fmax(row[metric::peak_memory].max, row[metric::peak_resident].max);
    return peak > 0 ? peak : unknown;
  }
  const auto run = static_cast<std::size_t>(&profile - profiles_.data());
  const std::optional<MetricId> id = ids_[run];
  if (!id) return is_counter_ && profile.run.read_from.empty() ? 0 : unknown;
  if (id == metric::mpi_calls) return calls_of_mpi(row, polls_[run]);
  return unit_ == "s" ? row.mean(*id) : row[*id].sum;
}

std::string words_for(double value, std::string_view unit, bool is_exact) {
  if (is_exact && is_known(value)) return formatted("{:.15g}", value);
  return (unit == "s" ? say::duration : unit == "B" ? say::bytes : say::number)(value);
}

std::set<std::string> counters_of(std::span<const Profile> profiles) {
  std::set<std::string> names;
  for (const Profile& profile : profiles) {
    for (MetricId id = metric::first_counter; id < profile.metrics.size(); ++id)
      names.insert(profile.metrics[id].name);
  }
  return names;
}

std::vector<std::string> exact_metrics_of(std::span<const Profile> profiles) {
  std::vector<std::string> names{figure_names.begin() + 1, figure_names.end()};
  names.emplace_back("mpi_calls");
  std::ranges::copy_if(counters_of(profiles), std::back_inserter(names),
                       [=](const std::string& name) {
                         return Measure{name, profiles}.is_exact();
                       });
  return names;
}

void refuse_metric(std::string_view name, const std::set<std::string>& counters) {
  std::vector<std::string> quoted(counters.size());
  std::ranges::transform(counters, quoted.begin(), quote);
  throw std::invalid_argument{formatted(
      "--metric takes one of {}, a saved metric such as cpu_time, mpi_calls, written_bytes or "
      "peak_resident, or a counter ({}), not {}",
      fmt::join(figure_names, ", "), counters.empty() ? "there is none" : say::some_of(quoted),
      quote(name))};
}

}  // namespace flopwatch::impl
