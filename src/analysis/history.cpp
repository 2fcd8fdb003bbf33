#include "analysis/history.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <stdexcept>

#include "analysis/gap.hpp"
#include "analysis/petsc_events.hpp"
#include "analysis/situation.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

// Of finding a change in any row, where there is none.
constexpr double risk_of_a_false_change = 0.02;

std::optional<std::int64_t> seconds_since_1970_of(const std::string& date, const char* format) {
  std::tm parts{};
  if (strptime(date.c_str(), format, &parts) == nullptr) return std::nullopt;
  const std::int64_t zone = parts.tm_gmtoff;
  return timegm(&parts) - zone;
}

std::string date_of(const Profile& profile, std::optional<std::int64_t> written) {
  const std::string& started = profile.provenance.started;
  if (!started.empty() || !written) return printable(started.empty() ? profile.run.date : started);
  const auto moment = static_cast<std::time_t>(*written);
  std::tm parts{};
  gmtime_r(&moment, &parts);
  return formatted("{}-{:02}-{:02}T{:02}:{:02}:{:02}", 1900 + parts.tm_year, parts.tm_mon + 1,
                   parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

void add_labels(History& history) {
  for (const SetupDifference& difference : history.differences) {
    for (std::size_t i = 0; difference.kind == Setup::labels && i < history.runs.size(); ++i) {
      std::string& labels = history.runs[i].labels;
      if (const std::string value = difference.values[i].value_or(""); !value.empty())
        labels += (labels.empty() ? "" : ", ") + difference.name + '=' + value;
    }
  }
}

void find_turns(History& history, std::size_t number, double risk) {
  Course& course = history.courses[number];
  std::vector<std::size_t> runs;
  std::vector<double> values;
  std::size_t repeats = 0;
  for (std::size_t run = 0; run < course.values.size(); ++run) {
    if (!std::isfinite(course.values[run])) continue;
    if (!values.empty() && values.back() == course.values[run]) ++repeats;
    runs.push_back(run);
    values.push_back(course.values[run]);
  }
  const bool is_quiet = course.is_exact && 2 * (repeats + 1) >= values.size();
  Segmentation found = is_quiet ? levels_of(values) : segments_of(values, risk);

  // A row may come or go, which an exact metric shows by its zeros.
  const std::size_t all = history.runs.size();
  constexpr std::size_t enough = fewest_values_for_a_step / 2;
  const bool may_come_or_go =
      course.kind != RowName::Kind::run && course.metric == "time" && runs.size() >= enough;
  if (may_come_or_go && runs.front() >= enough)
    history.steps.push_back({number, runs.front(), runs.front(), 0, found.segments.front().start});
  if (may_come_or_go && runs.back() + enough < all)
    history.steps.push_back(
        {number, runs.back() + 1, runs.back() + 1, found.segments.back().end, 0});
  if (found.last_stands_out && runs.back() + 1 == all)
    history.surprises.push_back(
        {number, all - 1, all - 1, found.segments.back().end, values.back()});

  for (std::size_t i = 0; i < found.segments.size(); ++i) {
    Segment& segment = found.segments[i];
    segment.first = runs[segment.first];
    segment.last = runs[segment.last - 1] + 1;
    if (segment.follows_step)
      history.steps.push_back({number, segment.first, segment.first, found.segments[i - 1].end,
                               segment.start, runs[segment.earliest], runs[segment.latest]});
    if (segment.drifts)
      history.drifts.push_back(
          {number, segment.first, segment.last - 1, segment.start, segment.end});
  }
  course.segments = std::move(found.segments);
}

}  // namespace

void HistoryBuilder::add(const std::string& path, const Profile& profile) {
  if (gap_in(profile)) return left_out_.push_back(quote(path));
  const bool has_process = is_known(Row{profile}[metric::process_time].max);
  const auto written = seconds_since_1970_of(profile.run.date, "%a %b %d %T %Y");
  records_.push_back({{path, date_of(profile, written), {}},
                      Setup{profile},
                      seconds_since_1970_of(profile.provenance.started, "%FT%T%z"),
                      written,
                      has_process ? run_seconds(profile) : unknown,
                      disturbance_of(profile).has_value()});
  std::vector<Measure> measures;
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    const Measure& measure = measures.emplace_back(choices_.metrics[i], std::span{&profile, 1});
    if (measure.exists()) metrics_[i] = {true, measure.unit(), measure.is_exact()};
  }
  counters_.merge(counters_of({&profile, 1}));
  add_row({}, Row{profile}, measures);
  for (const Row& stage : Row{profile}.stages()) {
    const std::string name{stage.stage_name()};
    add_row({RowName::Kind::stage, name, ""}, stage, measures);
    for (const Row& event : stage.events())
      add_row({RowName::Kind::event, name, std::string{without_indent(event.event_name())}}, event,
              measures);
  }
}

void HistoryBuilder::add_row(const RowName& name, const Row& row,
                             std::span<const Measure> measures) {
  if (!choices_.rows.includes(name)) return;
  RowEntry& entry =
      rows_.try_emplace(name, RowEntry{static_cast<std::uint32_t>(rows_.size())}).first->second;
  entry.is_large |= name.kind == RowName::Kind::run || choices_.rows.names(name) ||
                    !(share_of_run(row) < choices_.least_share);
  for (std::uint32_t i = 0; i < measures.size(); ++i)
    records_.back().readings.push_back({entry.number, i, measures[i].of(row)});
}

void HistoryBuilder::sort_by_date(History& history) {
  for (const auto date : {&Record::started, &Record::written}) {
    if (std::ranges::all_of(records_, [=](const Record& each) { return (each.*date).has_value(); }))
      return void(std::ranges::stable_sort(records_, {}, date));
  }
  history.warnings.emplace_back("Not all have a date, so they are in the order that was given.");
}

// A row that did not run has none of an exact metric. One that never has any is left out.
std::vector<Course> HistoryBuilder::courses() const {
  std::vector<Course> all;
  std::vector<std::optional<std::size_t>> places(rows_.size() * metrics_.size());
  for (const auto& [name, entry] : rows_) {
    for (std::size_t i = 0; i < metrics_.size(); ++i) {
      const MetricEntry& metric = metrics_[i];
      if (!(entry.is_large || metric.is_exact) || counts_polls(choices_.metrics[i], name.event))
        continue;
      places[entry.number * metrics_.size() + i] = all.size();
      all.push_back({name,
                     choices_.metrics[i],
                     metric.unit,
                     metric.is_exact,
                     std::vector(records_.size(), metric.is_exact ? 0 : unknown),
                     {}});
    }
  }
  // Start-up that only some have counted would look like a change.
  const bool cover_processes = std::ranges::all_of(records_, is_known, &Record::process_seconds);
  for (std::size_t run = 0; run < records_.size(); ++run) {
    for (const auto& [row, metric, value] : records_[run].readings) {
      const std::optional<std::size_t> place = places[row * metrics_.size() + metric];
      if (!place) continue;
      Course& course = all[*place];
      const bool is_process =
          cover_processes && course.kind == RowName::Kind::run && course.metric == "time";
      course.values[run] = is_process ? records_[run].process_seconds : value;
    }
  }
  std::erase_if(all, [](const Course& course) {
    return std::ranges::none_of(course.values,
                                [](double value) { return std::isfinite(value) && value != 0; });
  });
  return all;
}

History HistoryBuilder::finish() && {
  History history;
  if (!left_out_.empty())
    history.warnings.push_back("Runs that failed, did not finish or lack a part are left out: " +
                               say::some_of(left_out_) + '.');
  if (records_.empty()) throw std::invalid_argument{"none of the runs finished well"};
  for (std::size_t i = 0; i < metrics_.size(); ++i) {
    if (!metrics_[i].exists) refuse_metric(choices_.metrics[i], counters_);
  }
  std::vector<RowName> names;
  names.reserve(rows_.size());
  for (const auto& [name, entry] : rows_) names.push_back(name);
  if (const std::string pattern = choices_.rows.unmatched(names); !pattern.empty())
    throw std::invalid_argument{pattern + " matches nothing that ran"};

  sort_by_date(history);
  history.courses = courses();
  if (history.courses.empty())
    throw std::invalid_argument{"no chosen row has any " + printable(say::list(choices_.metrics))};
  std::vector<Setup> setups;
  std::vector<std::string> disturbed;
  for (Record& record : records_) {
    if (record.is_disturbed) disturbed.push_back(quote(record.run.path));
    history.runs.push_back(std::move(record.run));
    setups.push_back(std::move(record.setup));
  }
  history.program = setups.back().program_name();
  history.differences = differences_of(setups);
  add_labels(history);
  if (!history.differences.empty() && history.differences.front().kind == Setup::program)
    history.warnings.push_back("These are different programs, " +
                               history.differences.front().words(0, setups.size()) + '.');
  if (!disturbed.empty())
    history.warnings.push_back(
        "Some runs were disturbed, and waited for a core: " + say::some_of(disturbed) + '.');

  const auto noisy = std::ranges::count(history.courses, false, &Course::is_exact);
  const double risk = risk_of_a_false_change / std::max(static_cast<double>(noisy), 1.0);
  for (std::size_t i = 0; i < history.courses.size(); ++i) find_turns(history, i, risk);
  std::ranges::stable_sort(history.steps, {}, [](const Turn& step) {
    return std::pair{step.run, step.course};
  });
  return history;
}

}  // namespace flopwatch::impl
