#include <algorithm>
#include <functional>
#include <set>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/html.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

std::string_view name_of(ScalingKind kind) { return kind == ScalingKind::weak ? "weak" : "strong"; }

std::string scaling_json(const Scaling& scaling) {
  return JsonWriter::document([&](JsonWriter& json) {
    const auto write = [&](const auto& item) { json.value(item); };
    json.key("format").value(std::string_view{"flopwatch-scaling"});
    json.key("version").value(1);
    json.key("kind").value(name_of(scaling.kind));
    json.key("by").value(scaling.noun() + 's');
    json.key("ranks").list(scaling.points, [&](const ScalingPoint& at) { write(at.ranks); });
    json.key("threads").list(scaling.points, [&](const ScalingPoint& at) { write(at.threads); });
    json.key("cores").list(scaling.points,
                           [&](const ScalingPoint& at) { write(1.0 * at.ranks * at.threads); });
    if (!scaling.seconds_per_step.empty())
      json.key("time_per_step").list(scaling.seconds_per_step, write);
    json.key("verdict").list(scaling.verdict, write);
    json.key("warnings").list(scaling.warnings, write);
    write_differences(json, scaling.differences);
    json.key("rows").objects(scaling.curves, [&](const Curve& curve) {
      write_place(json, curve);
      json.key("time").list(curve.seconds, write);
      json.key("calls").list(curve.calls, write);
      json.key("speedup").list(curve.speedup, write);
      json.key("efficiency").list(curve.efficiency, write);
      json.key("stops_after")
          .value(curve.stops_at ? scaling.points[*curve.stops_at - 1].size : unknown);
    });
    json.key("efficiencies").object([&] {
      for (const EfficiencyField& field : efficiency_fields) {
        if (std::ranges::any_of(scaling.efficiencies, is_known, field.ratio))
          json.key(field.key).list(scaling.efficiencies,
                                   [&](const Efficiency& each) { json.value(each.*field.ratio); });
      }
    });
    write_function_curves(json, scaling.functions);
  });
}

Table part_table(const Scaling& scaling, const std::vector<const Curve*>& parts,
                 const StudyText& page, std::string_view indent) {
  Table::Row headings{"Stage and event", formatted("Time on {}", scaling.points.front().label)};
  for (const ScalingPoint& point : std::span{scaling.points}.subspan(1))
    headings.push_back(formatted("On {}", point.label));
  headings.emplace_back("Stops after");
  Table table{headings};
  for (const Curve* part : parts) {
    Table::Row row{part->kind == Series::Kind::event ? std::string{indent} + page.name(part->event)
                                                     : page.name(part->stage),
                   say::duration(part->seconds.front())};
    for (std::size_t i = 1; i < scaling.points.size(); ++i) {
      row.push_back(is_known(part->efficiency[i])
                        ? formatted("{}x {:>4}", say::number(part->speedup[i]),
                                    say::share(part->efficiency[i]))
                        : say::duration(part->seconds[i]));
    }
    row.push_back(part->stops_at ? scaling.points[*part->stops_at - 1].label : "");
    table.add(row);
  }
  return table;
}

Table function_table(const Scaling& scaling, const StudyText& page, std::size_t most) {
  Table::Row headings{"Function (sampled)"};
  for (const ScalingPoint& point : scaling.points)
    headings.push_back(formatted("On {}", point.label));
  headings.insert(headings.end(), {"Lost", "Error"});
  Table table{headings};
  for (const FunctionCurve& curve : scaling.functions) {
    const double error = std::hypot(curve.times.front().error, curve.times.back().error);
    if (most == 0 || curve.loss <= std::max(error, 0.01 * scaling.curves.front().seconds.back()))
      continue;
    --most;
    Table::Row row{page.name(curve.name)};
    for (const Estimate& time : curve.times) row.push_back(say::duration(time.seconds));
    row.insert(row.end(), {say::duration(curve.loss), say::duration(error)});
    table.add(row);
  }
  return table;
}

}  // namespace

void write_function_curves(JsonWriter& json, std::span<const FunctionCurve> curves) {
  json.key("functions").objects(curves, [&](const FunctionCurve& curve) {
    json.key("name").value(printable(curve.name));
    json.key("library").value(printable(curve.library));
    json.key("own_time").list(curve.times, [&](const Estimate& time) { json.value(time.seconds); });
    json.key("error").list(curve.times, [&](const Estimate& time) { json.value(time.error); });
    json.key("lost").value(curve.loss);
    json.key("serial").value(curve.serial);
  });
}

TitledTable run_table(const Scaling& scaling) {
  const Curve& run = scaling.curves.front();
  const bool has_steps = !scaling.seconds_per_step.empty();
  const char* const heading = scaling.axis == ScalingAxis::cores   ? "Cores (ranks x threads)"
                              : scaling.axis == ScalingAxis::ranks ? "Ranks"
                                                                   : "Threads";
  TitledTable table{"Runs", 1, {{heading, "Time", "Speed-up", "Efficiency"}}};
  if (has_steps) table.rows[0].emplace_back(scaling.steps_are_inferred ? "Inferred step" : "Step");
  for (std::size_t i = 0; i < scaling.points.size(); ++i) {
    table.rows.push_back({scaling.points[i].label, say::duration(run.seconds[i]),
                          say::number(run.speedup[i]), say::share(run.efficiency[i])});
    if (has_steps) table.rows.back().push_back(say::duration(scaling.seconds_per_step[i]));
  }
  return table;
}

TitledTable efficiency_table(const Scaling& scaling) {
  std::vector<std::string> headings;
  headings.reserve(scaling.points.size());
  for (const ScalingPoint& point : scaling.points)
    headings.push_back(formatted("On {}", point.label));
  return efficiency_table(headings, scaling.efficiencies);
}

TitledTable table_of_differences(const Scaling& scaling) {
  if (scaling.differences.empty()) return {};
  return table_of(scaling.differences, {{"Values", scaling.differences.front().values.size()}});
}

std::vector<const Curve*> largest_parts(const Scaling& scaling, std::size_t most) {
  std::vector<const Curve*> parts;
  for (const Curve& curve : std::span{scaling.curves}.subspan(1)) parts.push_back(&curve);
  std::stable_sort(parts.begin(), parts.end(), [](const Curve* a, const Curve* b) {
    return std::pair{a->is_blamed, a->share} > std::pair{b->is_blamed, b->share};
  });
  parts.resize(std::min(parts.size(), most));
  std::set<std::string_view> stages;
  for (const Curve* part : parts) stages.insert(part->stage);
  std::erase_if(parts, [](const Curve* part) { return part->kind == Series::Kind::stage; });
  for (const Curve& curve : scaling.curves) {
    if (curve.kind == Series::Kind::stage && stages.contains(curve.stage)) parts.push_back(&curve);
  }
  std::sort(parts.begin(), parts.end(), std::less<>{});
  return parts;
}

std::string scaling_report(const Scaling& scaling, const StudyChoices& choices) {
  if (choices.format == StudyFormat::json) return scaling_json(scaling);
  if (choices.format == StudyFormat::html) return scaling_page(scaling, choices.rows);
  StudyText page{choices};
  for (const std::string& sentence : scaling.verdict)
    page.add(sentence, &sentence == scaling.verdict.data());
  page.add_warnings(scaling.warnings);
  page.add(run_table(scaling).table());
  page.add(efficiency_table(scaling).table());
  const auto parts = largest_parts(scaling, choices.rows);
  page.add(formatted("Speed-up and efficiency of the largest parts ({} scaling):",
                     name_of(scaling.kind)));
  page.add(part_table(scaling, parts, page, choices.format == StudyFormat::text ? "  " : "\u2003"));
  page.add(function_table(scaling, page, choices.rows));
  page.add(table_of_differences(scaling));
  return page.text();
}

}  // namespace flopwatch::impl
