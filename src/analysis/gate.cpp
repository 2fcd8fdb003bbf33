#include "analysis/gate.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/estimates.hpp"
#include "analysis/gap.hpp"
#include "analysis/measure.hpp"
#include "analysis/setup.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

// Of failing equal code in any row, and of passing twice the limit.
constexpr double risk_of_a_bad_mistake = 0.005;
constexpr std::size_t most_runs_to_advise = 1000;

// Work that a profile lacks would pass a gate as a gain.
void require_whole(std::span<const Profile> profiles) {
  const bool same_ranks = std::ranges::all_of(
      profiles, [&](const Profile& each) { return each.ranks() == profiles.front().ranks(); });
  for (const Profile& profile : profiles) {
    if (const std::optional<Gap> gap = gap_in(profile, same_ranks))
      throw GateRefusal{gap->id, gap->what};
  }
}

std::vector<Measure> measures_of(const Gate& gate, std::span<const Profile> profiles) {
  std::vector<Measure> measures;
  for (const std::string& name : gate.metrics) {
    const Measure& measure = measures.emplace_back(name, profiles);
    if (!measure.exists()) refuse_metric(name, counters_of(profiles));
    if (name == "flop_rate")
      throw std::invalid_argument{"the gate looks for rises, so give it time and flops"};
    if (!gate.tolerance && !measure.is_exact())
      throw std::invalid_argument{quote(name) + " varies from run to run, so it needs --fail-over"};
  }
  if (measures.empty() && gate.tolerance) measures.emplace_back("time", profiles);
  if (!gate.fails_on_change || std::ranges::any_of(measures, &Measure::is_exact)) return measures;
  for (const std::string& name : exact_metrics_of(profiles)) measures.emplace_back(name, profiles);
  return measures;
}

// One metric of one row, in the runs that have it.
struct Trial {
  // The limit is held against the interval. Only the test against no growth is shared out over the
  // rows, since they mostly rise together, and all of them have to pass anyway.
  Verdict verdict_on(const WelchTest& seen, std::size_t noisy_trials) const {
    if (seen.is_above(limit + doubt, risk_of_an_end) &&
        seen.is_above(0, risk_of_a_bad_mistake / static_cast<double>(noisy_trials)))
      return Verdict::fail;
    return seen.is_below(limit, risk_of_an_end) && seen.is_below(2 * limit, risk_of_a_bad_mistake)
               ? Verdict::pass
               : Verdict::inconclusive;
  }

  Verdict verdict(std::size_t noisy_trials) const {
    if (!is_fixed) return verdict_on(test, noisy_trials);
    const auto differ = [this](double low, double high) {
      return high - low > limit * std::min(std::abs(low), std::abs(high));
    };
    const auto [old_least, old_most] = std::ranges::minmax(values.before);
    const auto [new_least, new_most] = std::ranges::minmax(values.after);
    if (differ(old_most, new_least) || differ(new_most, old_least)) return Verdict::fail;
    return differ(old_least, new_most) || differ(new_least, old_most) ? Verdict::inconclusive
                                                                      : Verdict::pass;
  }

  const Series* series;
  const Measure* measure;
  Sides values;
  WelchTest test;
  bool is_fixed;
  double limit;  // a fraction
  double doubt;  // another, by which estimated times must exceed it to fail
};

class Judge {
 public:
  Judge(const Gate& gate, std::size_t runs_before, std::span<const Series> rows)
      : gate_{gate}, split_{runs_before}, rows_{rows} {}

  void add(const Measure& measure) {
    const bool is_fixed = gate_.fails_on_change && measure.is_exact();
    bool is_seen = false;
    std::size_t unseen_events = 0;
    for (const Series& series : rows_) {
      if (!gate_.rows.includes(series) || counts_polls(measure.name(), series.event)) continue;
      const Sides values = values_of(series, measure);
      const bool is_known = !values.before.empty() && !values.after.empty();
      const bool is_on_both_sides = series.presence(split_) == Presence::both;
      is_seen |= is_known && (is_on_both_sides || gate_.rows.names(series));
      if (!is_known && is_on_both_sides && series.kind == Series::Kind::event) ++unseen_events;
      if (!is_known || !matters(series, measure, values)) continue;
      const double limit = (is_fixed ? 0 : gate_.tolerance.value_or(0)) + measure.rounding();
      trials_.push_back({&series,
                         &measure,
                         values,
                         {values.before, values.after},
                         is_fixed,
                         limit,
                         error_of_estimates(series, measure)});
    }
    const bool is_wanted = !is_fixed || std::ranges::count(gate_.metrics, measure.name()) > 0;
    if (!is_seen && is_wanted) refuse_unseen(printable(measure.name()));
    if (is_seen) (is_fixed ? result_.fixed : result_.limited).push_back(measure.name());
    if (unseen_events > 0 && is_wanted && !measure.is_of_the_run_alone())
      result_.warnings.push_back(formatted("The gate cannot see the {} of {} events.",
                                           printable(measure.name()), unseen_events));
  }

  GateResult finish() && {
    if (gate_.fails_on_change && result_.fixed.empty()) refuse_unseen("an exact metric");
    noisy_trials_ = static_cast<std::size_t>(std::max<std::ptrdiff_t>(
        std::ranges::count_if(trials_, [](const Trial& each) { return each.values.vary(); }), 1));
    std::erase_if(trials_, [this](const Trial& each) {
      return each.verdict(noisy_trials_) == Verdict::pass;
    });
    for (const Trial& trial : trials_) {
      const Measure& measure = *trial.measure;
      const Verdict verdict = trial.verdict(noisy_trials_);
      result_.objections.push_back({*trial.series, measure.name(), measure.unit(),
                                    measure.is_exact(), trial.values.medians(),
                                    trial.test.interval(risk_of_an_end), verdict, trial.doubt > 0});
      result_.verdict = std::max(result_.verdict, verdict);
    }
    std::ranges::stable_sort(result_.objections, std::greater{}, &Judgement::verdict);
    if (result_.verdict == Verdict::inconclusive) result_.runs_to_decide = runs_to_decide();
    return std::move(result_);
  }

 private:
  [[noreturn]] static void refuse_unseen(const std::string& what) {
    throw GateRefusal{"missing-metric",
                      what + ": the two sides have no row for which both give it"};
  }

  // A row that did not run has none of an exact metric.
  Sides values_of(const Series& series, const Measure& measure) const {
    return series.sides(
        split_, [&](const Row& row) { return measure.of(row); }, measure.is_exact() ? 0 : unknown);
  }

  // A new row's time is judged with its stage's, since it may only have been renamed.
  bool matters(const Series& series, const Measure& measure, const Sides& values) const {
    if (measure.is_exact() || series.kind == Series::Kind::run || gate_.rows.names(series))
      return true;
    const Series& run = rows_.front();
    const double whole = run.median_of(
        [&](const Row& row) { return measure.unit() == "s" ? row.seconds() : measure.of(row); },
        split_, run.rows.size());
    return values.medians().after >= gate_.least_share * known_or(whole, 0);
  }

  // As a fraction of the old time. What the clock does to a tiny call is the same on both sides.
  double error_of_estimates(const Series& series, const Measure& measure) const {
    if (measure.name() != "time") return 0;
    const Shift error = series.sides(split_, error_of_time).medians();
    const Shift bias = series.sides(split_, bias_of_time).medians();
    const double before = series.median_of(&Row::seconds, 0, split_);
    const double chance = std::hypot(error.before - bias.before, error.after - bias.after);
    return before > 0 ? (chance + std::abs(bias.difference())) / before : 0;
  }

  // No number of runs decides a metric that is not to change, but varies.
  std::optional<std::size_t> runs_to_decide() const {
    const std::size_t now = std::min(split_, rows_.front().rows.size() - split_);
    for (std::size_t runs = now + 1; runs <= most_runs_to_advise; runs += 1 + runs / 10) {
      Verdict worst = Verdict::pass;
      for (const Trial& trial : trials_) {
        const WelchTest more = trial.test.with_runs(static_cast<double>(runs));
        worst = std::max(
            worst, trial.is_fixed ? Verdict::inconclusive : trial.verdict_on(more, noisy_trials_));
      }
      if (worst != Verdict::inconclusive) return runs;
    }
    return std::nullopt;
  }

  const Gate& gate_;
  std::size_t split_;
  std::span<const Series> rows_;
  std::vector<Trial> trials_;
  std::size_t noisy_trials_ = 1;
  GateResult result_;
};

}  // namespace

std::size_t GateResult::rows_with(Verdict wanted) const {
  std::set<RowName> rows;
  for (const Judgement& each : objections) {
    if (each.verdict == wanted) rows.insert(each.row);
  }
  return rows.size();
}

GateResult judge(const Gate& gate, std::span<const Profile> profiles, std::size_t runs_before,
                 std::span<const Series> rows) {
  require_whole(profiles);
  if (const std::string names = different_programs(profiles);
      !names.empty() && !gate.allows_different_programs)
    throw GateRefusal{"different-programs",
                      "different programs, " + names + ", without --allow-unlike"};
  if (const std::string pattern = gate.rows.unmatched({rows.begin(), rows.end()}); !pattern.empty())
    throw GateRefusal{"no-such-row", pattern + ", which matches nothing that ran"};
  const std::vector<Measure> measures = measures_of(gate, profiles);
  Judge judge{gate, runs_before, rows};
  for (const Measure& measure : measures) judge.add(measure);
  return std::move(judge).finish();
}

}  // namespace flopwatch::impl
