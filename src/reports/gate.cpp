// The gate's verdict, and the rows that it rests on.
#include <algorithm>

#include "analysis/wording.hpp"
#include "profile/printable.hpp"
#include "reports/studies.hpp"

namespace flopwatch::impl {
namespace {

std::string names_in(std::vector<std::string> metrics) {
  constexpr std::size_t most = 12;
  for (std::string& name : metrics) name = printable(name);
  return say::some_of(std::move(metrics), most);
}

// "grew by more than 5% in time, or changed in count", of the metrics that pass the test.
template <class Test>
std::string offence_in(const Comparison& comparison, Test test) {
  std::vector<std::string> limited = comparison.result.limited;
  std::vector<std::string> fixed = comparison.result.fixed;
  std::erase_if(limited, std::not_fn(test));
  std::erase_if(fixed, std::not_fn(test));
  std::string words;
  if (!limited.empty())
    words =
        formatted("grew by more than {:g}% in {}",
                  100 * comparison.gate.value_or(Gate{}).tolerance.value_or(0), names_in(limited));
  if (!fixed.empty()) words += (words.empty() ? "" : ", or ") + ("changed in " + names_in(fixed));
  return words;
}

std::string way_to_decide(const Comparison& comparison) {
  const GateResult& result = comparison.result;
  const std::size_t now = std::min(comparison.runs_before, comparison.runs_after);
  if (!result.runs_to_decide && std::ranges::any_of(result.objections, &Judgement::is_estimate))
    return "Some times are estimates, whose error is too large. -log_overhead 0 times every call.";
  if (!result.runs_to_decide)
    return "More runs would hardly decide: it is too near the limit, or an exact metric varies.";
  return formatted("About {} on each side would decide.",
                   counted(static_cast<double>(*result.runs_to_decide - now), "more run"));
}

}  // namespace

std::string words_on(const Interval& growth) {
  if (!is_known(growth.low)) return {};
  return formatted("{} to {}", say::change(growth.low), say::change(growth.high));
}

std::vector<std::string> verdict_of_gate(const Comparison& comparison) {
  const GateResult& result = comparison.result;
  const std::string offence = offence_in(comparison, [&](const std::string& metric) {
    return result.verdict == Verdict::pass ||
           std::ranges::any_of(result.objections, [&](const Judgement& each) {
             return each.metric == metric && each.verdict == result.verdict;
           });
  });
  const std::string rows = counted(static_cast<double>(result.rows_with(result.verdict)), "row");
  if (result.verdict == Verdict::pass) return {"Passed: nothing that matters " + offence + '.'};
  if (result.verdict == Verdict::fail) return {formatted("FAILED: {} {}.", rows, offence)};

  std::vector<std::string> sentences{
      formatted("Inconclusive: noise hides whether {} {}.", rows, offence),
      way_to_decide(comparison)};
  const double limit = comparison.gate.value_or(Gate{}).tolerance.value_or(0);
  if (std::ranges::any_of(result.objections, [=](const Judgement& each) {
        return !each.is_exact && !each.is_estimate &&
               (each.growth.low > limit || each.growth.high < limit);
      }))
    sentences.emplace_back(
        "An interval that is wide, or from few runs, must clear the limit by more.");
  const RowChoice chosen = comparison.gate.value_or(Gate{}).rows;
  if (chosen.includes({}) && std::ranges::none_of(result.objections, [](const Judgement& each) {
        return each.row.kind == RowName::Kind::run;
      }))
    sentences.emplace_back(
        "The whole run passes. --event, --stage or a higher --ignore-below can leave noisy rows "
        "out.");
  return sentences;
}

TitledTable table_of_objections(const Comparison& comparison, std::size_t most) {
  const bool knows_noise = comparison.runs_before + comparison.runs_after > 2;
  TitledTable table{
      "Rows that do not pass", 3, {{"Stage", "Event", "Figure", "Old", "New", "Change"}}};
  if (knows_noise) table.rows[0].insert(table.rows[0].end(), {"90% interval", "Verdict"});
  for (const Judgement& each : comparison.result.objections) {
    if (table.rows.size() > most) break;
    Table::Row& row = table.rows.emplace_back(names_of(each.row));
    row.insert(row.end(),
               {printable(each.metric), words_for(each.medians.before, each.unit, each.is_exact),
                words_for(each.medians.after, each.unit, each.is_exact),
                say::change(each.medians.fraction())});
    if (knows_noise)
      row.insert(row.end(), {words_on(each.growth), std::string{name_of(each.verdict)}});
  }
  return table;
}

void write_gate(JsonWriter& json, const GateResult& result) {
  json.key("passed").value(result.verdict == Verdict::pass);
  json.key("verdict").value(name_of(result.verdict));
  if (result.runs_to_decide) json.key("runs_to_decide").value(*result.runs_to_decide);
  json.key("objections").objects(result.objections, [&](const Judgement& each) {
    write_place(json, each.row);
    json.key("metric").value(each.metric);
    json.key("verdict").value(name_of(each.verdict));
    write_shift(json, each.medians);
    write_interval(json, each.growth);
  });
}

}  // namespace flopwatch::impl
