// A scaling study in words.
#include <algorithm>
#include <cmath>

#include "analysis/scaling.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/printable.hpp"

namespace flopwatch::impl {
namespace {

// Where the time goes that perfect scaling between two points would have saved.
class ScalingLoss {
 public:
  ScalingLoss(const Scaling& scaling, std::size_t from, std::size_t to)
      : scaling_{scaling}, from_{from}, to_{to} {}

  // A row that appears only with more ranks is all loss.
  double loss(const Curve& curve) const {
    return known_or(
        curve.seconds[to_] - known_or(curve.seconds[from_], 0) / scaling_.ideal_gain(from_, to_),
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
        most->words(), say::number(most->calls[from_]), say::number(most->calls[to_]));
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
      formatted("Scaling stops after {}: from {} to {} the run {}, an efficiency of {} between "
                "those two.",
                scaling.points[to - 1].words, scaling.points[from].label, scaling.points[to].words,
                lost.change_of_time(run), say::share(run.efficiency[to] / run.efficiency[from])));

  const Curve* stage = lost.worst_stage();
  if (stage == nullptr) return;
  std::string sentence =
      formatted("Of the {} lost, {} is in {}", say::duration(lost.loss(run)),
                say::duration(std::min(lost.loss(*stage), lost.loss(run))), stage->words());
  const Curve* event = lost.worst_event(*stage);
  if (event != nullptr) {
    sentence += formatted(", where {} {}.", quote(event->event), lost.change_of_time(*event));
  } else {
    sentence += scaling.functions.empty() ? ", where no one event has a third of it." : ".";
  }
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
      formatted("The first large part to stop is {}: its efficiency falls from {} to {} on {}, "
                "where it is {} of the run.",
                first->words(), say::share(first->efficiency[best_point_before(*first, point)]),
                say::share(first->efficiency[point]), scaling.points[point].words,
                say::share(first->seconds[point] / run.seconds[point])));
}

double error_of_loss(const FunctionCurve& curve) {
  return std::hypot(curve.times.front().error, curve.times.back().error);
}

// Without its flops, work that is repeated cannot be told from work that waits for memory.
std::string why_serial(const Scaling& scaling, const FunctionCurve& curve) {
  const ScalingPoint& first = scaling.points.front();
  const ScalingPoint& last = scaling.points.back();
  if (last.threads > first.threads && curve.is_on_one_thread) return "Only one thread runs it.";
  if (last.ranks == first.ranks) return "Its threads repeat it, or share memory's bandwidth.";
  return curve.is_on_all_ranks
             ? "Every rank repeats that work, unless memory's bandwidth holds it back."
             : "A few ranks do that work, while the others wait.";
}

// Returns the seconds that they lose.
double name_serial_functions(Scaling& scaling) {
  constexpr std::size_t most = 3;
  std::size_t named = 0;
  double loss = 0;
  for (const FunctionCurve& curve : scaling.functions) {
    const double before = curve.times.front().seconds;
    const double after = curve.times.back().seconds;
    if (named == most || curve.loss <= error_of_loss(curve) ||
        curve.loss < 0.05 * scaling.curves.front().seconds.back())
      continue;
    const std::string name =
        quote(curve.name) +
        (curve.caller.empty() ? "" : ", called by " + quote(curve.caller) + ',');
    const std::string change = formatted(
        "its own time goes from {} to {} on {}, which is {} more than with perfect scaling",
        say::duration(before), say::duration(after), scaling.points.back().words,
        say::duration(curve.loss));
    if (curve.serial > 0) {
      scaling.verdict.push_back(formatted("About {} of the function {} is serial: {}. {}",
                                          say::duration(curve.serial), name, change,
                                          why_serial(scaling, curve)));
      loss += curve.loss;
    } else if (named == 0 && curve.only_waits) {
      scaling.verdict.push_back(formatted("On {}, {} goes to waiting or communicating in {}.",
                                          scaling.points.back().words, say::duration(after),
                                          quote(curve.name)));
    } else if (named == 0) {
      scaling.verdict.push_back(
          formatted("Of the sampled functions, {} loses most: {}.", name, change));
    }
    ++named;
  }
  return loss;
}

void name_start_up(Scaling& scaling, double lost) {
  if (scaling.start_up_seconds.empty()) return;
  const double after = scaling.start_up_seconds.back();
  const double loss =
      after - scaling.start_up_seconds.front() / scaling.ideal_gain(0, scaling.points.size() - 1);
  if (loss > lost / 5 && loss > 0.05 * scaling.curves.front().seconds.back())
    scaling.verdict.push_back(formatted("Start-up and shut-down take {} on {}, and lose {}.",
                                        say::duration(after), scaling.points.back().words,
                                        say::duration(loss)));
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
  // On one rank they are all perfect, so one that falls a little explains nothing.
  const double of_run = scaling.curves.front().efficiency.back();
  if (worst != nullptr && kept(*worst) < std::cbrt(std::min(of_run, 1.0)))
    scaling.verdict.push_back(formatted("Of the efficiencies, '{}' falls most, from {} to {}.",
                                        worst->label, say::share(before.*worst->ratio),
                                        say::share(after.*worst->ratio)));
}

}  // namespace

void add_verdict(Scaling& scaling) {
  const Curve& run = scaling.curves.front();
  const std::size_t last = scaling.points.size() - 1;
  if (run.stops_at) {
    explain_stop(scaling, *run.stops_at);
  } else {
    scaling.verdict.push_back(formatted("The run scales to {}, with an efficiency of {}.",
                                        scaling.points.back().words,
                                        say::share(run.efficiency.back())));
  }
  const double lost = ScalingLoss{scaling, 0, last}.loss(run);
  if (name_serial_functions(scaling) < lost / 2)
    name_first_to_stop(scaling, run.stops_at.value_or(scaling.points.size()));
  name_start_up(scaling, lost);
  name_falling_efficiency(scaling);
  if (run.stops_at && scaling.kind == ScalingKind::strong) {
    const auto fastest = std::min_element(run.seconds.begin(), run.seconds.end());
    scaling.verdict.push_back(
        formatted("The fastest run is that on {}, at {}.",
                  scaling.points[static_cast<std::size_t>(fastest - run.seconds.begin())].label,
                  say::duration(*fastest)));
  }
}

}  // namespace flopwatch::impl
