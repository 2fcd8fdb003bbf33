#include <algorithm>
#include <cmath>

#include "analysis/wording.hpp"
#include "reports/html.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

std::string_view figure_name(Figure figure) {
  return figure_names[static_cast<std::size_t>(figure)];
}

std::string comparison_json(const Comparison& comparison) {
  return JsonWriter::document([&](JsonWriter& json) {
    const auto write_shift = [&](std::string_view name, const Shift& shift) {
      json.key(name).object([&] {
        json.key("old").value(shift.before);
        json.key("new").value(shift.after);
        json.key("change").value(std::isinf(shift.fraction()) ? unknown : shift.fraction());
      });
    };
    json.key("format").value(std::string_view{"flopwatch-comparison"});
    json.key("version").value(1);
    json.key("old_runs").value(comparison.runs_before);
    json.key("new_runs").value(comparison.runs_after);
    if (comparison.gate) json.key("passed").value(comparison.failures() == 0);
    if (comparison.is_of_one_step) json.key("per_step").value(true);
    if (is_known(comparison.seconds_per_step.difference()))
      write_shift("time_per_step", comparison.seconds_per_step);
    json.key("warnings").list(comparison.warnings, [&](const std::string& warning) {
      json.value(warning);
    });
    json.key("rows").objects(comparison.changes, [&](const Change& change) {
      write_place(json, change.kind, change.stage, change.event);
      json.key("cause").value(cause_of(change));
      for (std::size_t i = 0; i < figure_names.size(); ++i)
        write_shift(figure_names[i], change.figures[i]);
      write_shift("time_per_call", change.time_per_call());
      json.key("fails").list(change.failures,
                             [&](Figure figure) { json.value(figure_name(figure)); });
    });
    json.key("functions").objects(comparison.functions, [&](const FunctionChange& change) {
      json.key("name").value(change.name);
      json.key("library").value(change.library);
      write_shift("own_time", change.seconds);
      json.key("error").value(change.error);
    });
  });
}

Table::Row names_of(const Change& change, const StudyText& page) {
  if (change.kind == Series::Kind::run) return {"(whole run)", ""};
  return {page.name(change.stage),
          change.kind == Series::Kind::event ? page.name(change.event) : "(whole stage)"};
}

Table::Row row_of(const Change& change, const StudyText& page) {
  const Shift& time = change[Figure::time];
  const bool both = change.presence == Change::Presence::both;
  const bool has_calls = both && change.kind == Series::Kind::event;
  Table::Row row = names_of(change, page);
  row.insert(row.end(),
             {change.presence == Change::Presence::added ? "" : say::duration(time.before),
              change.presence == Change::Presence::vanished ? "" : say::duration(time.after),
              (time.difference() > 0 ? "+" : "") + say::duration(time.difference()),
              both ? say::change(time.fraction()) : "",
              has_calls ? say::change(change.calls.fraction()) : "",
              has_calls ? say::change(change.time_per_call().fraction()) : "",
              std::string{cause_of(change)}});
  return row;
}

void add_changes(StudyText& page, const Comparison& comparison, std::size_t most) {
  Table table{{"Stage", "Event", "Old", "New", "Change", "", "Calls", "Per call", "Why"}};
  table.align_left_too(1);
  table.align_left_too(8);
  std::size_t shown = 0;
  std::size_t others = 0;
  std::array<std::vector<std::string>, 2> unshown;  // the new and the vanished
  for (const Change& change : std::span{comparison.changes}.subspan(1)) {
    const bool both = change.presence == Change::Presence::both;
    if (both && known_or(change[Figure::time].difference(), 0) == 0 &&
        known_or(change.calls.difference(), 0) == 0)
      continue;
    if (shown++ < most) {
      table.add(row_of(change, page));
    } else if (both) {
      ++others;
    } else {
      unshown[change.presence == Change::Presence::added ? 0 : 1].push_back(
          page.name(change.kind == Series::Kind::event ? change.event : change.stage));
    }
  }
  page.add(table);
  if (shown == 0) page.add("No stage or event changed its time or its calls.");
  if (others > 0)
    page.add(formatted("Smaller changes are in {} (see --top).",
                       counted(static_cast<double>(others), "more row")));
  for (std::vector<std::string>& names : unshown) {
    constexpr std::size_t most_names = 12;
    if (const std::size_t count = names.size(); count > most_names) {
      names.resize(most_names);
      names.back() = formatted("{} more", count - most_names + 1);
    }
    if (!names.empty())
      page.add(formatted("Also {}: {}.", &names == unshown.data() ? "new" : "vanished",
                         say::list(names)));
  }
}

void add_functions(StudyText& page, const Comparison& comparison, std::size_t most) {
  Table table{{"Function (sampled)", "Library", "Old", "New", "Change", "Error"}};
  table.align_left_too(1);
  for (const FunctionChange& change : comparison.functions) {
    if (most == 0 || !change.is_beyond_error()) continue;
    --most;
    const Shift& time = change.seconds;
    table.add({page.name(change.name), page.name(change.library), say::duration(time.before),
               say::duration(time.after),
               (time.difference() > 0 ? "+" : "") + say::duration(time.difference()),
               say::duration(change.error)});
  }
  if (!table.empty()) page.add("The functions' own times, summed over each rank's threads:");
  page.add(table);
  if (table.empty() && !comparison.functions.empty())
    page.add("No function's own time changed by more than the error of sampling.");
}

void add_gate(StudyText& page, const Comparison& comparison) {
  page.add_headline(verdict_of_gate(comparison));
  Table table{{"Stage", "Event", "Figure", "Old", "New", "Change"}};
  table.align_left_too(1);
  table.align_left_too(2);
  for (const Change& change : comparison.changes) {
    for (const Figure figure : change.failures) {
      const auto words = [&](double value) {
        return figure == Figure::time ? say::duration(value) : formatted("{:.15g}", value);
      };
      Table::Row row = names_of(change, page);
      row.insert(row.end(), {std::string{figure_name(figure)}, words(change[figure].before),
                             words(change[figure].after), say::change(change[figure].fraction())});
      table.add(row);
    }
  }
  page.add(table);
}

}  // namespace

std::string_view cause_of(const Change& change) {
  if (change.presence != Change::Presence::both)
    return change.presence == Change::Presence::added ? "new" : "vanished";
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

std::string verdict_of_gate(const Comparison& comparison) {
  const Gate& gate = *comparison.gate;
  std::vector<std::string> gated(gate.figures.size());
  std::transform(gate.figures.begin(), gate.figures.end(), gated.begin(), figure_name);
  const std::string limit =
      formatted("by more than {:g}% in {}", 100 * gate.tolerance, say::list(gated));
  if (comparison.failures() == 0) return "Passed: nothing that matters grew " + limit + '.';
  return formatted("FAILED: {} grew {}.",
                   counted(static_cast<double>(comparison.failures()), "row"), limit);
}

std::string comparison_report(const Comparison& comparison, std::span<const Profile> profiles,
                              const StudyChoices& choices) {
  if (choices.format == StudyFormat::json) return comparison_json(comparison);
  if (choices.format == StudyFormat::html) return comparison_page(comparison, profiles);
  StudyText page{choices};
  page.add_headline(headline_of(comparison));
  if (comparison.runs_before + comparison.runs_after > 2)
    page.add(formatted("Figures are the medians of {} old and {} new runs.", comparison.runs_before,
                       comparison.runs_after));
  page.add_warnings(comparison.warnings);
  add_changes(page, comparison, choices.rows);
  add_functions(page, comparison, choices.rows);
  if (comparison.gate) add_gate(page, comparison);
  return page.text();
}

}  // namespace flopwatch::impl
