#include "analysis/findings.hpp"

#include <algorithm>
#include <utility>

#include "analysis/stakes.hpp"

namespace flopwatch::impl {
namespace rules {
namespace {

Rules table() {
  Rules all;
#define RULE_GROUP(name) \
  for (const Rule& rule : name()) all.push_back(rule);
#include "analysis/rule_groups.def"
#undef RULE_GROUP
  return all;
}

// Applies the rules that take this kind of context.
template <class Context>
void add_matches(std::vector<Match>& matches, const Context& context, const Rules& rules) {
  for (const Rule& rule : rules) {
    const auto* find = std::get_if<Result (*)(const Context&)>(&rule.find);
    if (Result result = find != nullptr ? (*find)(context) : std::nullopt) {
      result->id = rule.id;
      matches.push_back({&rule, std::move(*result)});
    }
  }
}

void add_hottest_line(Finding& finding, const RunContext& context) {
  if (finding.function.empty() || !finding.line.empty()) return;
  const auto function = std::ranges::find(context.functions, finding.function,
                                          [](const FunctionRow& row) { return row.scope->name; });
  if (function != context.functions.end()) finding.line = function->place.text();
}

}  // namespace
}  // namespace rules

std::vector<Finding> findings_of(const Profile& profile) {
  using rules::Match;
  using rules::Priority;
  const rules::Rules table = rules::table();
  const rules::RunContext context{profile};
  std::vector<Match> found;
  rules::add_matches(found, context, table);
  for (const rules::StageContext& stage : context.stages) rules::add_matches(found, stage, table);
  rules::settle_stakes(found, context);
  std::ranges::stable_sort(found, {}, [](const Match& match) {
    const bool is_first = match.rule->priority == Priority::first;
    return std::tuple{is_first                                 ? 0
                      : match.rule->priority == Priority::last ? 2
                                                               : 1,
                      is_first ? 0 : -match.stake(), match.rule};
  });

  std::vector<Finding> findings;
  for (Match& match : found) {
    rules::add_hottest_line(match.finding, context);
    if (match.finding.hides_others) return {std::move(match.finding)};
    findings.push_back(std::move(match.finding));
  }
  return findings;
}

std::vector<std::string_view> finding_ids() {
  std::vector<std::string_view> ids;
  for (const rules::Rule& rule : rules::table()) {
    if (std::ranges::count(ids, rule.id) == 0) ids.push_back(rule.id);
  }
  return ids;
}

}  // namespace flopwatch::impl
