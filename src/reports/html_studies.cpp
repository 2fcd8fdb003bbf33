// The figures on the pages of a comparison and of a scaling study.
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
  const bool was_there = change.presence != Change::Presence::added;
  const bool is_there = change.presence != Change::Presence::vanished;
  const bool has_calls = was_there && is_there && change.kind == Series::Kind::event;
  write_names(json, change.kind, change.stage, change.event);
  write_number(json, "old", was_there ? time.before : unknown);
  write_number(json, "new", is_there ? time.after : unknown);
  write_number(json, "difference", time.difference());
  write_number(json, "change", was_there && is_there ? time.fraction() : unknown);
  write_number(json, "calls", has_calls ? change.calls.fraction() : unknown);
  write_number(json, "per_call", has_calls ? change.time_per_call().fraction() : unknown);
  json.key("cause").value(cause_of(change));
  json.key("fails").objects(change.failures, [&](Figure figure) {
    json.key("figure").value(figure_names[static_cast<std::size_t>(figure)]);
    write_number(json, "old", change[figure].before);
    write_number(json, "new", change[figure].after);
    write_number(json, "change", change[figure].fraction());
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
    if (comparison.gate) {
      json.key("gate").value(verdict_of_gate(comparison));
      json.key("passed").value(comparison.failures() == 0);
    }
    std::vector<const Change*> shown;
    for (const Change& change : comparison.changes) {
      if (shown.size() < html::most_rows || !change.failures.empty()) shown.push_back(&change);
    }
    json.key("rows_left_out").value(comparison.changes.size() - shown.size());
    json.key("rows").objects(shown,
                             [&](const Change* change) { html::write_change(json, *change); });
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
      formatted("{} scaling{} from {} to {} ranks", is_weak ? "Weak" : "Strong",
                scaling.program.empty()
                    ? ""
                    : " of " + printable(scaling.program.substr(scaling.program.rfind('/') + 1)),
                say::whole(scaling.ranks.front()), say::whole(scaling.ranks.back()));
  std::vector<const Curve*> curves = largest_parts(scaling, most_parts);
  curves.insert(curves.begin(), scaling.curves.data());
  return html::page("scaling", title, [&](JsonWriter& json) {
    json.key("is_weak").value(is_weak);
    json.key("ranks").list(scaling.ranks, [&](std::int32_t ranks) { json.value(ranks); });
    json.key("rows_left_out").value(scaling.curves.size() - curves.size());
    html::write_tables(json, {scaling.seconds_per_step.empty() ? TitledTable{} : run_table(scaling),
                              efficiency_table(scaling)});
    html::write_sentences(json, "verdict", scaling.verdict);
    html::write_sentences(json, "warnings", scaling.warnings);
    write_function_curves(
        json, std::span{scaling.functions}.first(std::min(scaling.functions.size(), most_parts)));
    json.key("curves").objects(curves, [&](const Curve* curve) {
      std::vector<double> ideal;
      ideal.reserve(scaling.ranks.size());
      for (const double ranks : scaling.ranks)
        ideal.push_back(curve->seconds[curve->base] *
                        (is_weak ? 1 : scaling.ranks[curve->base] / ranks));
      html::write_names(json, curve->kind, curve->stage, curve->event);
      json.key("base").value(curve->base);
      json.key("is_blamed").value(curve->is_blamed);
      html::write_number(json, "share", curve->share);
      html::write_numbers(json, "seconds", curve->seconds);
      html::write_numbers(json, "ideal", ideal);
      html::write_numbers(json, "speedup", curve->speedup);
      html::write_numbers(json, "efficiency", curve->efficiency);
      html::write_number(json, "stops_after",
                         curve->stops_at ? scaling.ranks[*curve->stops_at - 1] : unknown);
    });
  });
}

}  // namespace flopwatch::impl
