#include "analysis/per_step.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "analysis/gate.hpp"
#include "analysis/over_time.hpp"
#include "analysis/row.hpp"
#include "analysis/wording.hpp"
#include "profile/formatted.hpp"
#include "profile/stack_index.hpp"

namespace flopwatch::impl {
namespace {

class StepProfileBuilder {
 public:
  StepProfileBuilder(const Profile& run, std::int64_t warm_up)
      : run_{run}, spans_{spans_within_steps(run, warm_up)} {}

  Profile build(double seconds) && {
    step_.run = run_.run;
    step_.run.shut_down_seconds = 0;
    step_.states = run_.states;
    step_.misuses = run_.misuses;
    step_.metadata = run_.metadata;
    step_.provenance = run_.provenance;
    step_.hosts = run_.hosts;
    step_.placements = run_.placements;
    step_.regions = run_.regions;
    step_.bin_width = run_.ranks() > 1 ? all_ranks : 1;
    step_.metrics = standard_metrics();
    const bool is_exact = run_.spans.are_steps && !spans_.empty();
    for (MetricId id = 0; id < step_.metrics.size(); ++id)
      step_.metrics[id].known =
          id == metric::time || (is_exact && (id == metric::count || id == metric::flops));
    const SpanSeries* const flops = run_.spans.figure(span_figure::flops);
    step_.total =
        cell_of(1, seconds, is_exact && flops != nullptr ? per_step(flops->sum) : unknown);
    if (spans_.empty()) return std::move(step_);
    for (const SpanSeries& event : run_.spans.events) add_event(event);
    add_functions();
    return std::move(step_);
  }

 private:
  double per_step(std::span<const double> sums) const { return mean_per_step(run_, spans_, sums); }

  Cell cell_of(double count, double seconds, double flops) const {
    const double ranks = run_.ranks();
    return Cell::of_bins({{run_.total.first_rank(),
                           run_.ranks(),
                           {{metric::count, ranks * count},
                            {metric::time, ranks * seconds},
                            {metric::flops, ranks * flops}}}});
  }

  void add_event(const SpanSeries& event) {
    if (event.name.empty() || per_step(event.count) == 0) return;
    auto stage = std::ranges::find(step_.stages, event.stage, &StageProfile::name);
    if (stage == step_.stages.end())
      stage = step_.stages.insert(stage, {event.stage, true, cell_of(1, unknown, unknown), {}, {}});
    const auto [place, is_new] =
        events_.try_emplace(event.name, static_cast<std::uint32_t>(step_.events.size()));
    if (is_new) {
      const auto known = std::ranges::find(run_.events, event.name, &EventInfo::name);
      step_.events.push_back({event.name, known != run_.events.end() ? known->class_name : ""});
    }
    stage->events[place->second] =
        cell_of(per_step(event.count), per_step(event.sum), per_step(event.flops));
  }

  // The samples of all steps stand for one.
  void add_functions() {
    const Stacks& sampled = run_.stacks;
    if (sampled.ranks == 0) return;
    step_.stacks.ranks = sampled.ranks;
    const std::vector<SpanPlace> places = places_of_spans(run_);
    for (const std::size_t span : spans_) step_.stacks.rate += sampled.rate * places[span].steps;
    StackIndex index{step_.stacks};
    for (const SpanSeries& function : run_.spans.functions) {
      const auto scope = std::ranges::find_if(sampled.scopes, [&](const Scope& each) {
        return each.is_code() && each.name == function.name;
      });
      const double seconds = per_step(function.sum) * sampled.ranks;
      if (scope == sampled.scopes.end() || !(seconds > 0)) continue;
      const auto place = static_cast<std::uint32_t>(scope - sampled.scopes.begin());
      index.time_of(index.node(no_position, index.scope(sampled, place)))
          .add({seconds, 0, seconds * step_.stacks.rate});
    }
  }

  const Profile& run_;
  std::vector<std::size_t> spans_;
  Profile step_;
  std::map<std::string_view, std::uint32_t> events_;
};

}  // namespace

Profile of_one_step(const Profile& run, std::int64_t warm_up) {
  if (run.steps.ranks == 0)
    throw std::invalid_argument{"it has no steps; call flopwatch_step() at the end of each"};
  const double seconds = mean_step(run.steps, warm_up);
  if (!is_known(seconds))
    throw std::invalid_argument{
        formatted("none of its {} is left after the first {}", steps_in_words(run.steps), warm_up)};
  return StepProfileBuilder{run, warm_up}.build(seconds);
}

std::string note_on_one_step(std::span<const Profile> runs, std::int64_t warm_up) {
  std::string note = formatted(
      "Figures are for one step, as means over ranks, with at least the first {} left out.",
      warm_up == 1 ? "step" : say::whole(warm_up) + " steps");
  if (!have_like_steps(runs)) return note + " The runs' steps are not of one kind.";
  if (runs.front().steps.are_inferred()) note += " Steps were inferred from the collectives.";
  return note;
}

void require_sure_steps(std::span<const Profile> runs) {
  if (!have_like_steps(runs) || runs.front().steps.are_inferred())
    throw GateRefusal{
        "unsure-steps",
        "steps that are inferred, or not of one kind; mark them with flopwatch_step()"};
}

bool have_like_steps(std::span<const Profile> runs) {
  // The same collective may end a step in one run, and an iteration in another.
  const auto calls_per_step = [](const Profile& run) {
    return Row{run}.mean(metric::reductions) / static_cast<double>(run.steps.most);
  };
  return std::ranges::all_of(runs, [&](const Profile& run) {
    const double ratio = calls_per_step(run) / calls_per_step(runs.front());
    if (run.steps.are_inferred() && (ratio > 3 || ratio < 1.0 / 3)) return false;
    return run.steps.least > 1 && run.steps.source == runs.front().steps.source &&
           run.steps.collective == runs.front().steps.collective;
  });
}

double median_step(std::span<const Profile> runs) {
  std::vector<double> seconds(runs.size());
  std::ranges::transform(runs, seconds.begin(), [](auto& run) { return mean_step(run.steps); });
  return median(std::move(seconds));
}

std::string warning_of_different_lengths(std::span<const Profile> runs) {
  if (runs.empty() || !have_like_steps(runs)) return {};
  const auto [fewest, most] =
      std::ranges::minmax_element(runs, {}, [](const Profile& run) { return run.steps.most; });
  if (fewest->steps.most == most->steps.most) return {};
  return formatted("The runs have from {} to {} steps; --per-step compares one step of each.",
                   say::whole(fewest->steps.most), say::whole(most->steps.most));
}

}  // namespace flopwatch::impl
