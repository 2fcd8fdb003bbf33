#include "analysis/findings.hpp"

#include <algorithm>
#include <utility>

#include "analysis/rules.hpp"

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

struct Match {
  const Rule* rule;
  Finding finding;

  double stake() const { return known_or(finding.seconds, 0); }
  std::pair<bool, double> sort_key() const {
    return rule->priority == Priority::first ? std::pair{false, 0.0} : std::pair{true, -stake()};
  }
};

// Applies the rules that take this kind of context.
template <class Context>
std::vector<Match> matches_in(const Context& context, const Rules& rules) {
  std::vector<Match> matches;
  for (const Rule& rule : rules) {
    const auto* find = std::get_if<Result (*)(const Context&)>(&rule.find);
    if (Result result = find != nullptr ? (*find)(context) : std::nullopt) {
      result->id = rule.id;
      matches.push_back({&rule, std::move(*result)});
    }
  }
  return matches;
}

void add_unless_explained(std::vector<Match>& all, std::vector<Match> of_stage) {
  double explained = 0;
  for (const Match& match : of_stage) {
    if (match.rule->overlap == Overlap::cause) explained = std::max(explained, match.stake());
  }
  for (Match& match : of_stage) {
    if (match.rule->overlap == Overlap::symptom) {
      if (match.stake() < 2 * explained) continue;
      explained = match.stake();
    }
    all.push_back(std::move(match));
  }
}

}  // namespace
}  // namespace rules

std::vector<Finding> findings_of(const Profile& profile) {
  using rules::Match;
  const rules::Rules table = rules::table();
  const rules::RunContext context{profile};
  std::vector<Match> found = rules::matches_in(context, table);
  for (const rules::StageContext& stage : context.stages)
    rules::add_unless_explained(found, rules::matches_in(stage, table));

  double delay = 0;
  for (const Match& match : found) {
    if (match.rule->lag == rules::Lag::delay) delay = std::max(delay, match.stake());
  }
  constexpr double least_share = 0.03;
  std::erase_if(found, [&](const Match& match) {
    if (match.rule->lag == rules::Lag::waiting && match.stake() < 2 * delay) return true;
    return match.rule->priority == rules::Priority::by_stake &&
           !(match.stake() > least_share * run_seconds(profile));
  });
  std::stable_sort(found.begin(), found.end(),
                   [](const Match& a, const Match& b) { return a.sort_key() < b.sort_key(); });

  std::vector<Finding> findings;
  for (Match& match : found) {
    if (match.finding.hides_others) return {std::move(match.finding)};
    findings.push_back(std::move(match.finding));
  }
  return findings;
}

std::vector<std::string_view> finding_ids() {
  std::vector<std::string_view> ids;
  for (const rules::Rule& rule : rules::table()) {
    if (ids.empty() || ids.back() != rule.id) ids.push_back(rule.id);
  }
  return ids;
}

}  // namespace flopwatch::impl
