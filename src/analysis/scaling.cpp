#include "analysis/scaling.hpp"

#include <algorithm>
#include <stdexcept>

#include "analysis/per_step.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

constexpr double good_enough = 0.7;

// By how much perfect scaling divides the time between two points.
double ideal_gain(const Scaling& scaling, std::size_t from, std::size_t to) {
  return scaling.kind == ScalingKind::weak ? 1 : 1.0 * scaling.ranks[to] / scaling.ranks[from];
}

// Caches can make more ranks more efficient, which must not hide a later fall.
std::size_t best_point_before(const Curve& curve, std::size_t point) {
  std::size_t best = curve.base;
  for (std::size_t i = best + 1; i < point; ++i) {
    if (curve.efficiency[i] > curve.efficiency[best]) best = i;
  }
  return best;
}

// `starts` are the places of each point's first profile, and the end.
Curve curve_of(const Series& series, const std::vector<std::size_t>& starts,
               const Scaling& scaling) {
  Curve curve{series.kind, series.stage, series.event, {}, {}, {}, {}, 0, {}};
  for (std::size_t i = 0; i < scaling.ranks.size(); ++i) {
    const double seconds = series.median_of(&Row::seconds, starts[i], starts[i + 1]);
    curve.seconds.push_back(seconds);
    curve.calls.push_back(series.median_of(&Row::calls, starts[i], starts[i + 1]));
    const std::size_t base = curve.base = curve.seconds[curve.base] > 0 ? curve.base : i;
    const double efficiency =
        seconds > 0 ? curve.seconds[base] / seconds / ideal_gain(scaling, base, i) : unknown;
    curve.efficiency.push_back(efficiency);
    curve.speedup.push_back(efficiency * scaling.ranks[i] / scaling.ranks[base]);
    curve.share =
        std::fmax(curve.share,
                  seconds / (scaling.curves.empty() ? curve : scaling.curves.front()).seconds[i]);
    const double needed = good_enough * curve.efficiency[best_point_before(curve, i)];
    if (efficiency >= needed) curve.stops_at.reset();
    if (efficiency < needed && !curve.stops_at) curve.stops_at = i;
  }
  return curve;
}

std::string name_of(const Curve& curve) {
  return curve.kind == Series::Kind::event ? quote(curve.event) + " in stage " + quote(curve.stage)
                                           : "stage " + quote(curve.stage);
}

// Where the time goes that perfect scaling between two points would have saved.
class ScalingLoss {
 public:
  ScalingLoss(const Scaling& scaling, std::size_t from, std::size_t to)
      : scaling_{scaling}, from_{from}, to_{to} {}

  // A row that appears only with more ranks is all loss.
  double loss(const Curve& curve) const {
    return known_or(
        curve.seconds[to_] - known_or(curve.seconds[from_], 0) / ideal_gain(scaling_, from_, to_),
        0);
  }

  const Curve* worst_stage() const {
    const Curve* worst = nullptr;
    for (const Curve& curve : scaling_.curves) {
      if (curve.kind == Series::Kind::stage && loss(curve) > (worst != nullptr ? loss(*worst) : 0))
        worst = &curve;
    }
    return worst;
  }

  // Events include those inside them. Of those with much of the loss, the one that was shortest
  // before is the innermost.
  const Curve* worst_event(const Curve& stage) const {
    const auto before = [this](const Curve& curve) { return known_or(curve.seconds[from_], 0); };
    const Curve* innermost = nullptr;
    for (const Curve& curve : scaling_.curves) {
      if (curve.kind != Series::Kind::event || curve.stage != stage.stage ||
          loss(curve) < loss(stage) / 3)
        continue;
      if (innermost == nullptr || before(curve) < before(*innermost)) innermost = &curve;
    }
    return innermost;
  }

  std::string change_of_time(const Curve& curve) const {
    if (!is_known(curve.seconds[from_]))
      return "appears, with " + say::duration(curve.seconds[to_]);
    return formatted("goes from {} to {}", say::duration(curve.seconds[from_]),
                     say::duration(curve.seconds[to_]));
  }

  // More iterations are the method's doing, and not the machine's.
  std::string more_calls(const Curve& stage) const {
    const Curve* most = nullptr;
    for (const Curve& curve : scaling_.curves) {
      const bool grows = curve.stage == stage.stage &&
                         curve.calls[to_] > 1.2 * curve.calls[from_] &&
                         loss(curve) > loss(stage) / 4;
      if (grows && (most == nullptr || loss(curve) > loss(*most))) most = &curve;
    }
    if (most == nullptr)
      return "The calls of its costly events hardly change, so it is not a matter of more "
             "iterations.";
    return formatted(
        "The calls of {} rise from {} to {}: look at the method before blaming the machine.",
        name_of(*most), say::number(most->calls[from_]), say::number(most->calls[to_]));
  }

 private:
  const Scaling& scaling_;
  std::size_t from_;
  std::size_t to_;
};

void explain_stop(Scaling& scaling, std::size_t to) {
  const Curve& run = scaling.curves.front();
  const std::size_t from = best_point_before(run, to);
  const ScalingLoss lost{scaling, from, to};
  scaling.verdict.push_back(
      formatted("Scaling stops after {} {}: from {} to {} ranks the run {}, an efficiency of {} "
                "between those two.",
                scaling.ranks[to - 1], scaling.ranks[to - 1] == 1 ? "rank" : "ranks",
                scaling.ranks[from], scaling.ranks[to], lost.change_of_time(run),
                say::share(run.efficiency[to] / run.efficiency[from])));

  const Curve* stage = lost.worst_stage();
  if (stage == nullptr) return;
  std::string sentence =
      formatted("Of the {} lost, {} is in {}", say::duration(lost.loss(run)),
                say::duration(std::min(lost.loss(*stage), lost.loss(run))), name_of(*stage));
  const Curve* event = lost.worst_event(*stage);
  sentence += event != nullptr
                  ? formatted(", where {} {}.", quote(event->event), lost.change_of_time(*event))
                  : ", where no one event has a third of it.";
  scaling.verdict.push_back(sentence);
  for (Curve& curve : scaling.curves) curve.is_blamed = &curve == stage || &curve == event;
  if (event != nullptr && is_known(event->calls[to] - event->calls[from]))
    scaling.verdict.push_back(lost.more_calls(*stage));
}

// It is judged by the point at which it stops, so that what matters only later does not come first.
void name_first_to_stop(Scaling& scaling, std::size_t before_point) {
  const Curve& run = scaling.curves.front();
  Curve* first = nullptr;
  const auto order = [](const Curve& curve) {
    return std::pair{*curve.stops_at, curve.efficiency[*curve.stops_at]};
  };
  for (Curve& curve : scaling.curves) {
    if (!curve.stops_at || *curve.stops_at >= before_point ||
        curve.seconds[*curve.stops_at] < 0.05 * run.seconds[*curve.stops_at])
      continue;
    if (first == nullptr || order(curve) < order(*first)) first = &curve;
  }
  if (first == nullptr) return;
  first->is_blamed = true;
  const std::size_t point = *first->stops_at;
  scaling.verdict.push_back(
      formatted("The first large part to stop is {}: its efficiency falls from {} to {} on {} "
                "ranks, where it is {} of the run.",
                name_of(*first), say::share(first->efficiency[best_point_before(*first, point)]),
                say::share(first->efficiency[point]), scaling.ranks[point],
                say::share(first->seconds[point] / run.seconds[point])));
}

void add_functions(Scaling& scaling, std::span<const Profile> profiles,
                   const std::vector<std::size_t>& starts) {
  const std::size_t last = scaling.ranks.size() - 1;
  for (const FunctionSeries& series : line_up_functions(profiles)) {
    FunctionCurve& curve =
        scaling.functions.emplace_back(FunctionCurve{series.name, series.library, {}});
    for (std::size_t i = 0; i <= last; ++i)
      curve.times.push_back(mean_of(series, starts[i], starts[i + 1]));
    curve.loss =
        curve.times.back().seconds - curve.times.front().seconds / ideal_gain(scaling, 0, last);
  }
  std::ranges::stable_sort(scaling.functions, std::greater{}, &FunctionCurve::loss);
}

void name_worst_function(Scaling& scaling) {
  if (scaling.functions.empty()) return;
  const FunctionCurve& worst = scaling.functions.front();
  const Estimate before = worst.times.front();
  const Estimate after = worst.times.back();
  if (worst.loss <= std::hypot(before.error, after.error) ||
      worst.loss < 0.05 * scaling.curves.front().seconds.back())
    return;
  scaling.verdict.push_back(
      formatted("Of the sampled functions, {} loses most: its own time goes from {} to {}, which "
                "is {} more than with perfect scaling.",
                quote(worst.name), say::duration(before.seconds), say::duration(after.seconds),
                say::duration(worst.loss)));
}

void add_efficiencies(Scaling& scaling, const std::vector<Profile>& profiles,
                      const std::vector<std::size_t>& starts) {
  std::vector<Efficiency> all;
  for (const Profile& profile : profiles) {
    const auto efficiency = efficiency_of(Row{profile});
    if (!efficiency) return;
    all.push_back(*efficiency);
  }
  for (std::size_t i = 0; i < scaling.ranks.size(); ++i) {
    Efficiency& usual = scaling.efficiencies.emplace_back();
    for (const EfficiencyField& field : efficiency_fields) {
      std::vector<double> ratios;
      for (std::size_t run = starts[i]; run < starts[i + 1]; ++run)
        ratios.push_back(all[run].*field.ratio);
      usual.*field.ratio = median(std::move(ratios));
    }
  }
}

void add_steps(Scaling& scaling, std::span<const Profile> profiles,
               const std::vector<std::size_t>& starts) {
  if (!have_like_steps(profiles)) return;
  scaling.steps_are_inferred = profiles.front().steps.are_inferred();
  for (std::size_t i = 1; i < starts.size(); ++i)
    scaling.seconds_per_step.push_back(
        median_step(profiles.subspan(starts[i - 1], starts[i] - starts[i - 1])));
}

// Of the ratios that have no factors, or none that are known.
void name_falling_efficiency(Scaling& scaling) {
  if (scaling.efficiencies.empty()) return;
  const Efficiency& before = scaling.efficiencies.front();
  const Efficiency& after = scaling.efficiencies.back();
  const auto kept = [&](const EfficiencyField& field) {
    return after.*field.ratio / (before.*field.ratio);
  };
  const EfficiencyField* worst = nullptr;
  for (std::size_t i = 0; i < efficiency_fields.size(); ++i) {
    const EfficiencyField& field = efficiency_fields[i];
    const bool has_factors = i + 1 < efficiency_fields.size() &&
                             efficiency_fields[i + 1].depth > field.depth &&
                             is_known(kept(efficiency_fields[i + 1]));
    if (!has_factors && kept(field) < (worst != nullptr ? kept(*worst) : 0.9)) worst = &field;
  }
  if (worst != nullptr)
    scaling.verdict.push_back(formatted("Of the efficiencies, '{}' falls most, from {} to {}.",
                                        worst->label, say::share(before.*worst->ratio),
                                        say::share(after.*worst->ratio)));
}

}  // namespace

Scaling scaling_of(std::vector<Profile> profiles, ScalingKind kind) {
  std::stable_sort(profiles.begin(), profiles.end(),
                   [](const Profile& a, const Profile& b) { return a.ranks() < b.ranks(); });
  Scaling scaling{kind, {}, {}, {}, differences_in_setup(profiles)};
  if (!profiles.empty()) scaling.program = profiles.front().run.program;
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    if (i > 0 && profiles[i].ranks() == scaling.ranks.back()) continue;
    scaling.ranks.push_back(profiles[i].ranks());
    starts.push_back(i);
  }
  starts.push_back(profiles.size());
  if (scaling.ranks.size() < 2)
    throw std::invalid_argument{
        "the runs all have the same number of ranks; 'flopwatch diff' compares such runs"};

  const double growth =
      Row{profiles.back()}[metric::flops].sum / Row{profiles.front()}[metric::flops].sum;
  const double more_ranks = 1.0 * scaling.ranks.back() / scaling.ranks.front();
  if (std::isfinite(growth) && (kind == ScalingKind::weak) != (growth > std::sqrt(more_ranks))) {
    scaling.warnings.push_back(formatted(
        "With {} times the ranks there are {} times the flops. Is this {}?",
        say::number(more_ranks), say::number(growth),
        kind == ScalingKind::weak ? "strong scaling, without --weak" : "weak scaling, for --weak"));
  }

  for (const Series& series : line_up(profiles))
    scaling.curves.push_back(curve_of(series, starts, scaling));
  const Curve& run = scaling.curves.front();
  if (run.stops_at) {
    explain_stop(scaling, *run.stops_at);
  } else {
    scaling.verdict.push_back(formatted("The run scales to {} ranks, with an efficiency of {}.",
                                        scaling.ranks.back(), say::share(run.efficiency.back())));
  }
  name_first_to_stop(scaling, run.stops_at.value_or(scaling.ranks.size()));
  add_efficiencies(scaling, profiles, starts);
  add_steps(scaling, profiles, starts);
  name_falling_efficiency(scaling);
  add_functions(scaling, profiles, starts);
  name_worst_function(scaling);
  if (run.stops_at && kind == ScalingKind::strong) {
    const auto fastest = std::min_element(run.seconds.begin(), run.seconds.end());
    scaling.verdict.push_back(
        formatted("The fastest run is that on {}, at {}.",
                  scaling.ranks[static_cast<std::size_t>(fastest - run.seconds.begin())],
                  say::duration(*fastest)));
  }
  return scaling;
}

}  // namespace flopwatch::impl
