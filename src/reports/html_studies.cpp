// The figures on the pages of a comparison, a scaling study and a history.
#include <algorithm>
#include <functional>
#include <numeric>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/findings.hpp"
#include "reports/html.hpp"
#include "reports/html_communication.hpp"
#include "reports/html_data.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace html {
namespace {

void write_change(JsonWriter& json, const Change& change) {
  const Shift& time = change[Figure::time];
  const bool was_there = change.presence != Presence::added;
  const bool is_there = change.presence != Presence::vanished;
  const bool has_calls = was_there && is_there && change.kind == Series::Kind::event;
  write_names(json, change.kind, change.stage, change.event);
  write_number(json, "old", was_there ? time.before : unknown);
  write_number(json, "new", is_there ? time.after : unknown);
  write_number(json, "difference", time.difference());
  write_number(json, "change", was_there && is_there ? time.fraction() : unknown);
  write_number(json, "calls", has_calls ? change.calls.fraction() : unknown);
  write_number(json, "per_call", has_calls ? change.time_per_call().fraction() : unknown);
  json.key("cause").value(cause_of(change));
  write_number(json, "own", change.own_time.difference());
  write_number(json, "old_spread", spread_of(change.times.before));
  write_number(json, "new_spread", spread_of(change.times.after));
  json.key("interval").value(words_on(change.growth));
}

void write_verdict(JsonWriter& json, const Comparison& comparison) {
  json.key("verdict").value(name_of(comparison.result.verdict));
  write_sentences(json, "sentences", verdict_of_gate(comparison));
  json.key("objections").objects(comparison.result.objections, [&](const Judgement& each) {
    write_names(json, each.row.kind, each.row.stage, each.row.event);
    json.key("figure").value(printable(each.metric));
    json.key("unit").value(each.is_exact ? "" : printable(each.unit));
    json.key("verdict").value(name_of(each.verdict));
    json.key("interval").value(words_on(each.growth));
    write_number(json, "old", each.medians.before);
    write_number(json, "new", each.medians.after);
    write_number(json, "change", each.medians.fraction());
  });
}

void write_course(JsonWriter& json, const Course& course, const History& history) {
  write_names(json, course.kind, course.stage, course.event);
  json.key("metric").value(printable(course.metric));
  json.key("unit").value(printable(course.unit));
  write_numbers(json, "values", course.values);
  json.key("segments").objects(course.segments, [&](const Segment& segment) {
    json.key("first").value(segment.first);
    json.key("last").value(segment.last);
    write_number(json, "start", segment.start);
    write_number(json, "end", segment.end);
  });
  std::vector<Turn> steps = history.steps;
  std::erase_if(steps, [&](const Turn& step) { return &history.courses[step.course] != &course; });
  json.key("steps").objects(steps, [&](const Turn& step) {
    json.key("run").value(step.run);
    write_number(json, "by", step.fraction());
  });
}

// Means, unlike medians, keep children within their parent.
void write_changed_tree(JsonWriter& json, std::span<const Profile> profiles,
                        std::size_t runs_before) {
  const std::vector<CallPath> paths = call_paths_of(profiles, most_paths);
  const auto shift = [=](const CallPath& path) {
    const auto mean = [](std::span<const double> seconds) {
      return std::accumulate(seconds.begin(), seconds.end(), 0.0) /
             static_cast<double>(seconds.size());
    };
    return Shift{mean(std::span{path.seconds}.first(runs_before)),
                 mean(std::span{path.seconds}.subspan(runs_before))};
  };
  write_shape(json, paths);
  write_column(json, "old", paths, [&](const CallPath& path) { return shift(path).before; });
  write_column(json, "new", paths, [&](const CallPath& path) { return shift(path).after; });
  write_column(json, "change", paths, [&](const CallPath& path) { return shift(path).fraction(); });
}

}  // namespace
}  // namespace html

std::string comparison_page(const Comparison& comparison, std::span<const Profile> profiles) {
  return html::page("comparison", headline_of(comparison), [&](JsonWriter& json) {
    const auto write_runs = [&](std::string_view key, std::span<const Profile> runs) {
      json.key(key).list(runs, [&](const Profile& run) {
        json.value(what_ran(run) +
                   (run.run.date.empty() ? "" : " (" + printable(run.run.date) + ')'));
      });
    };
    write_runs("old_runs", profiles.first(comparison.runs_before));
    write_runs("new_runs", profiles.subspan(comparison.runs_before));
    html::write_sentences(json, "warnings", comparison.warnings);
    html::write_sentences(json, "explanation", explanation_of(comparison));
    html::write_tables(json, further_tables(comparison));
    if (comparison.gate) json.key("gate").object([&] { html::write_verdict(json, comparison); });
    const auto shown =
        std::span{comparison.changes}.first(std::min(comparison.changes.size(), html::most_rows));
    json.key("rows_left_out").value(comparison.changes.size() - shown.size());
    json.key("rows").objects(shown,
                             [&](const Change& change) { html::write_change(json, change); });
    std::vector<FunctionChange> functions = comparison.functions;
    std::erase_if(functions, std::not_fn(&FunctionChange::is_beyond_error));
    json.key("functions").objects(functions, [&](const FunctionChange& change) {
      json.key("name").value(printable(change.name));
      json.key("library").value(printable(change.library));
      html::write_number(json, "old", change.seconds.before);
      html::write_number(json, "new", change.seconds.after);
      html::write_number(json, "error", change.error);
    });
    if (std::none_of(profiles.begin(), profiles.end(),
                     [](const Profile& run) { return run.tree.empty(); }))
      json.key("tree").object(
          [&] { html::write_changed_tree(json, profiles, comparison.runs_before); });
  });
}

std::string scaling_page(const Scaling& scaling, std::size_t most_parts) {
  const bool is_weak = scaling.kind == ScalingKind::weak;
  const std::string title =
      formatted("{} scaling{} from {} to {}", is_weak ? "Weak" : "Strong",
                scaling.program.empty() ? "" : " of " + printable(scaling.program),
                scaling.points.front().label, scaling.points.back().words);
  std::vector<const Curve*> curves = largest_parts(scaling, most_parts);
  curves.insert(curves.begin(), scaling.curves.data());
  return html::page("scaling", title, [&](JsonWriter& json) {
    json.key("is_weak").value(is_weak);
    json.key("noun").value(scaling.noun());
    json.key("points").objects(scaling.points, [&](const ScalingPoint& point) {
      json.key("size").value(point.size);
      json.key("label").value(point.label);
      json.key("words").value(point.words);
    });
    json.key("rows_left_out").value(scaling.curves.size() - curves.size());
    html::write_tables(json, {scaling.seconds_per_step.empty() ? TitledTable{} : run_table(scaling),
                              efficiency_table(scaling), table_of_differences(scaling)});
    html::write_sentences(json, "verdict", scaling.verdict);
    html::write_sentences(json, "warnings", scaling.warnings);
    write_function_curves(
        json, std::span{scaling.functions}.first(std::min(scaling.functions.size(), most_parts)));
    json.key("curves").objects(curves, [&](const Curve* curve) {
      std::vector<double> ideal(scaling.points.size());
      for (std::size_t i = 0; i < ideal.size(); ++i)
        ideal[i] = curve->seconds[curve->base] / scaling.ideal_gain(curve->base, i);
      html::write_names(json, curve->kind, curve->stage, curve->event);
      json.key("base").value(curve->base);
      json.key("is_blamed").value(curve->is_blamed);
      html::write_number(json, "share", curve->share);
      html::write_numbers(json, "seconds", curve->seconds);
      html::write_numbers(json, "ideal", ideal);
      html::write_numbers(json, "speedup", curve->speedup);
      html::write_numbers(json, "efficiency", curve->efficiency);
      html::write_number(json, "stops_after",
                         curve->stops_at ? static_cast<double>(*curve->stops_at - 1) : unknown);
    });
  });
}

std::string history_page(const History& history, std::size_t most_courses) {
  const std::vector<const Course*> courses = largest_courses(history, most_courses);
  std::vector<TitledTable> tables = tables_of_turns(history, most_courses);
  tables.push_back(table_of(history.differences, {{"Values", history.runs.size()}}));
  return html::page("history", headline_of(history), [&](JsonWriter& json) {
    html::write_sentences(json, "warnings", history.warnings);
    html::write_tables(json, tables);
    json.key("rows_left_out").value(history.courses.size() - courses.size());
    json.key("runs").objects(history.runs, [&](const PastRun& run) {
      json.key("run").value(printable(run.path));
      json.key("date").value(run.date);
      json.key("labels").value(run.labels);
    });
    json.key("courses").objects(
        courses, [&](const Course* course) { html::write_course(json, *course, history); });
  });
}

}  // namespace flopwatch::impl
