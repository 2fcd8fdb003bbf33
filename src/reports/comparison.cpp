#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/account.hpp"
#include "reports/html.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

bool has_several_runs(const Comparison& comparison) {
  return comparison.runs_before + comparison.runs_after > 2;
}

std::string gain_in(const Shift& seconds) {
  return (seconds.difference() > 0 ? "+" : "") + say::duration(seconds.difference());
}

std::string comparison_json(const Comparison& comparison) {
  std::multimap<RowName, std::string_view> failures;
  for (const Judgement& each : comparison.result.objections) {
    if (each.verdict == Verdict::fail) failures.emplace(each.row, each.metric);
  }
  return JsonWriter::document([&](JsonWriter& json) {
    const auto write = [&](const auto& item) { json.value(item); };
    const auto write_figure = [&](std::string_view name, const Shift& shift) {
      json.key(name).object([&] { write_shift(json, shift); });
    };
    json.key("format").value(std::string_view{"flopwatch-comparison"});
    json.key("version").value(1);
    json.key("old_runs").value(comparison.runs_before);
    json.key("new_runs").value(comparison.runs_after);
    if (comparison.gate) write_gate(json, comparison.result);
    if (comparison.is_of_one_step) json.key("per_step").value(true);
    if (is_known(comparison.seconds_per_step.difference()))
      write_figure("time_per_step", comparison.seconds_per_step);
    json.key("warnings").list(comparison.warnings, write);
    write_differences(json, comparison.differences);
    json.key("rows").objects(comparison.changes, [&](const Change& change) {
      write_place(json, change);
      json.key("cause").value(cause_of(change));
      for (std::size_t i = 0; i < figure_names.size(); ++i)
        write_figure(figure_names[i], change.figures[i]);
      write_figure("time_per_call", change.time_per_call());
      if (is_known(change.own_time.difference())) write_figure("own_time", change.own_time);
      json.key("old_times").list(change.times.before, write);
      json.key("new_times").list(change.times.after, write);
      write_interval(json, change.growth);
      const auto [first, last] = failures.equal_range(change);
      json.key("fails").list(std::vector(first, last),
                             [&](const auto& each) { write(each.second); });
    });
    json.key("functions").objects(comparison.functions, [&](const FunctionChange& change) {
      json.key("name").value(change.name);
      json.key("library").value(change.library);
      write_figure("own_time", change.seconds);
      json.key("error").value(change.error);
    });
    json.key("account").object([&] {
      for (const PartChange& each : comparison.account) write_figure(each.name, each.seconds);
    });
    json.key("metrics").objects(comparison.metrics, [&](const MetricChange& change) {
      json.key("name").value(change.name);
      write_shift(json, change.medians);
    });
  });
}

std::string time_with_spread(double seconds, const std::vector<double>& runs) {
  return say::duration(seconds) + (runs.size() > 1 ? " \u00b1" + say::share(spread_of(runs)) : "");
}

std::string_view label_of(const PartChange& change, const Comparison& comparison) {
  const bool tells_waiting =
      std::ranges::count(comparison.account, "mpi_wait", &PartChange::name) > 0;
  const std::vector<ShownPart> parts = parts_to_show(tells_waiting);
  return std::ranges::find(parts, change.name, &ShownPart::name)->label;
}

// Of each kind, the one that explains most, if that is a good part of the run's change.
std::string sentence_on_causes(const Comparison& comparison) {
  const double whole = comparison.changes.front()[Figure::time].difference();
  const auto largest = [=](const auto& items, auto shift_of) {
    const auto share = [=](const auto& item) {
      return known_or(std::invoke(shift_of, item).difference() / whole, 0);
    };
    const auto found = std::ranges::max_element(items, {}, share);
    return found != items.end() && share(*found) > 0.2 ? &*found : nullptr;
  };
  std::vector<std::string> causes;
  if (const PartChange* part = largest(comparison.account, &PartChange::seconds))
    causes.push_back(
        formatted("by the account, {} ({})", label_of(*part, comparison), gain_in(part->seconds)));
  if (const Change* row = largest(comparison.changes, &Change::own_time))
    causes.push_back(formatted("by own time, {}{} ({})", row->words(),
                               row->kind == RowName::Kind::stage ? " outside its events" : "",
                               gain_in(row->own_time)));
  if (const FunctionChange* code = largest(comparison.functions, &FunctionChange::seconds);
      code != nullptr && code->is_beyond_error())
    causes.push_back(formatted("by function, {}{} ({}{})", quote(code->name),
                               code->caller.empty() ? "" : " under " + quote(code->caller),
                               code->seconds.before == 0 ? "new, " : "", gain_in(code->seconds)));
  return causes.empty() ? "" : formatted("What changed most is, {}.", fmt::join(causes, "; "));
}

Table::Row row_of(const Change& change, const StudyText& page, bool has_interval,
                  bool has_own_time) {
  const Shift& time = change[Figure::time];
  const bool both = change.presence == Presence::both;
  const bool has_calls = both && change.kind == RowName::Kind::event;
  Table::Row row = names_of(change);
  for (std::string& name : row) name = page.name(name);
  row.push_back(
      change.presence == Presence::added ? "" : time_with_spread(time.before, change.times.before));
  row.push_back(change.presence == Presence::vanished
                    ? ""
                    : time_with_spread(time.after, change.times.after));
  row.insert(row.end(), {gain_in(time), both ? say::change(time.fraction()) : ""});
  if (has_interval) row.push_back(words_on(change.growth));
  if (has_own_time) row.push_back(gain_in(change.own_time));
  row.insert(row.end(), {has_calls ? say::change(change.calls.fraction()) : "",
                         has_calls ? say::change(change.time_per_call().fraction()) : "",
                         std::string{cause_of(change)}});
  return row;
}

void add_names(StudyText& page, std::string_view which, std::vector<std::string> names) {
  constexpr std::size_t most = 12;
  if (!names.empty())
    page.add(formatted("Also {}: {}.", which, say::some_of(std::move(names), most)));
}

void add_changes(StudyText& page, const Comparison& comparison, std::size_t most) {
  const bool has_own_times = std::ranges::any_of(
      comparison.changes, [](const Change& each) { return is_known(each.own_time.difference()); });
  Table::Row headings{"Stage", "Event", "Old", "New", "Change", ""};
  if (has_several_runs(comparison)) headings.emplace_back("90% interval");
  if (has_own_times) headings.emplace_back("Own time");
  headings.insert(headings.end(), {"Calls", "Per call", "Why"});
  Table table{headings};
  table.align_left_too(1);
  table.align_left_too(headings.size() - 1);
  std::size_t shown = 0;
  std::size_t others = 0;
  std::array<std::vector<std::string>, 2> unshown;  // the new and the vanished
  for (const Change& change : std::span{comparison.changes}.subspan(1)) {
    const bool both = change.presence == Presence::both;
    if (both && known_or(change[Figure::time].difference(), 0) == 0 &&
        known_or(change.calls.difference(), 0) == 0)
      continue;
    if (shown++ < most) {
      table.add(row_of(change, page, has_several_runs(comparison), has_own_times));
    } else if (both) {
      ++others;
    } else {
      unshown[change.presence == Presence::added ? 0 : 1].push_back(
          page.name(change.kind == Series::Kind::event ? change.event : change.stage));
    }
  }
  page.add(table);
  if (shown == 0) page.add("No stage or event changed its time or its calls.");
  if (others > 0)
    page.add(formatted("Smaller changes are in {} (see --top).",
                       counted(static_cast<double>(others), "more row")));
  add_names(page, "new", unshown[0]);
  add_names(page, "vanished", unshown[1]);
}

void add_functions(StudyText& page, const Comparison& comparison, std::size_t most) {
  Table table{{"Function (sampled)", "Library", "Old", "New", "Change", "Error"}};
  table.align_left_too(1);
  for (const FunctionChange& change : comparison.functions) {
    if (most == 0 || !change.is_beyond_error()) continue;
    --most;
    const Shift& time = change.seconds;
    table.add({page.name(change.name + (change.caller.empty() ? "" : " under " + change.caller)),
               page.name(change.library), say::duration(time.before), say::duration(time.after),
               gain_in(time), say::duration(change.error)});
  }
  if (!table.empty()) page.add("The functions' own times, summed over each rank's threads:");
  page.add(table);
  if (table.empty() && !comparison.functions.empty())
    page.add("No function's own time changed by more than its error.");
}

void add_gate(StudyText& page, const Comparison& comparison) {
  constexpr std::size_t most = 500;
  const std::vector<std::string> sentences = verdict_of_gate(comparison);
  for (const std::string& sentence : sentences) page.add(sentence, &sentence == sentences.data());
  page.add(table_of_objections(comparison, most).table());
  if (comparison.result.objections.size() > most) page.add("The format json has the rest.");
}

}  // namespace

std::string_view cause_of(const Change& change) {
  if (change.presence != Presence::both)
    return change.presence == Presence::added ? "new" : "vanished";
  const double calls = std::abs(std::log1p(change.calls.fraction()));
  const double each = std::abs(std::log1p(change.time_per_call().fraction()));
  if (change.kind != Series::Kind::event || !(calls + each > 0)) return "";
  return calls > 3 * each ? "calls" : each > 3 * calls ? "time per call" : "both";
}

std::string headline_of(const Comparison& comparison) {
  const Shift& time = comparison.changes.front()[Figure::time];
  const auto sentence = [](const char* subject, const Shift& shift) {
    return formatted("{} went from {} to {} ({}).", subject, say::duration(shift.before),
                     say::duration(shift.after), say::change(shift.fraction()));
  };
  std::string words = sentence(comparison.is_of_one_step ? "A step" : "The run", time);
  if (is_known(comparison.seconds_per_step.difference()))
    words += sentence(comparison.steps_are_inferred ? " An inferred step" : " A step",
                      comparison.seconds_per_step);
  return words;
}

double spread_of(const std::vector<double>& values) {
  if (values.size() < 2) return unknown;
  const auto [least, most] = std::ranges::minmax(values);
  return quotient((most - least) / 2, median(values));
}

std::vector<std::string> explanation_of(const Comparison& comparison) {
  const Change& run = comparison.changes.front();
  std::vector<std::string> sentences;
  if (!has_several_runs(comparison)) {
    sentences.emplace_back("With one run on each side, the noise is unknown.");
  } else if (is_known(run.growth.low)) {
    sentences.push_back(formatted(
        "Figures are the medians of {} old and {} new runs, with half of their range: {} and {}. "
        "With 90% confidence, the change is {}.",
        comparison.runs_before, comparison.runs_after,
        time_with_spread(run[Figure::time].before, run.times.before),
        time_with_spread(run[Figure::time].after, run.times.after), words_on(run.growth)));
  }
  if (std::string causes = sentence_on_causes(comparison);
      !causes.empty() && comparison.has_changed())
    sentences.push_back(std::move(causes));
  return sentences;
}

std::vector<TitledTable> further_tables(const Comparison& comparison) {
  constexpr std::size_t most_metrics = 30;
  const double seconds = comparison.changes.front()[Figure::time].before;
  TitledTable account{
      "The account, as means over ranks and runs", 1, {{"Part", "Old", "New", "Change"}}};
  for (const PartChange& each : comparison.account) {
    if (comparison.has_changed() && std::abs(each.seconds.difference()) > seconds / 100)
      account.rows.push_back({std::string{label_of(each, comparison)},
                              say::duration(each.seconds.before), say::duration(each.seconds.after),
                              gain_in(each.seconds)});
  }
  TitledTable metrics{"Other figures of the whole run", 1, {{"Metric", "Old", "New", "Change"}}};
  for (const auto& [name, unit, is_exact, medians] : comparison.metrics) {
    if (metrics.rows.size() <= most_metrics)
      metrics.rows.push_back({printable(name), words_for(medians.before, unit, is_exact),
                              words_for(medians.after, unit, is_exact),
                              say::change(medians.fraction())});
  }
  const std::size_t runs = comparison.runs_before + comparison.runs_after;
  return {account, metrics,
          table_of(comparison.differences, {{"Old", comparison.runs_before}, {"New", runs}})};
}

std::string comparison_report(const Comparison& comparison, std::span<const Profile> profiles,
                              const StudyChoices& choices) {
  if (choices.format == StudyFormat::json) return comparison_json(comparison);
  if (choices.format == StudyFormat::html) return comparison_page(comparison, profiles);
  StudyText page{choices};
  page.add_headline(headline_of(comparison));
  for (const std::string& sentence : explanation_of(comparison)) page.add(sentence);
  page.add_warnings(comparison.warnings);
  add_changes(page, comparison, choices.rows);
  add_functions(page, comparison, choices.rows);
  for (const TitledTable& table : further_tables(comparison)) page.add(table);
  if (comparison.gate) add_gate(page, comparison);
  return page.text();
}

}  // namespace flopwatch::impl
